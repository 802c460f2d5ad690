// What the extension's parts say to each other. A web page can send none of it.
import { browser } from "@wxt-dev/browser";
import type { Addition } from "kedge";
import type { Site } from "./sites.js";

export interface Spoken {
  role: "user" | "assistant";
  content: string;
}

/** What a page shows of a chat: the id in its address, and messages without Kedge's blocks. */
export interface ChatView {
  id: string | undefined;
  messages: Spoken[];
}

export interface Draft {
  chat: ChatView;
  text: string;
}

/** Asks the chip of this name to show a draft's additions or, without a draft, to start afresh. */
export interface Preview {
  chip: string;
  serial: number;
  draft: Draft | undefined;
}

export type ItemName = Pick<Addition, "id" | "kind">;

/** The text to put after the user's own, and the items in it. */
export interface Additions {
  blocks: string;
  given: ItemName[];
}

/** Once the user has unticked every item, those that come up later in the same message are unticked too. */
export type Unticked = Addition[] | "all";

/** All that a draft could be given, and the additions made of the items that are ticked. */
export interface Offer extends Additions {
  items: Addition[];
}

/** A message that the user was seen to send. It is reported again, under one `key`, as more becomes known. */
export interface Turn extends Draft {
  key: string;
  given: ItemName[];
  /** The earlier message that this one is an edit of. */
  replaces?: string;
  answer?: string;
  /** A new chat's id, once it has come; `null` once none is expected. */
  lateId?: string | null;
}

export type Health = "on" | "temporary" | "slow" | "markup";

/** From the content script. None of these returns anything of the vault's. */
export interface FromPage {
  hello(): { site: Site | undefined; paused: boolean; enterIsNewLine: boolean };
  preview(preview: Preview): void;
  /** Says whether the turn is being held until its chat has an id. */
  record(turn: Turn): boolean;
  enterIsNewLine(is: boolean): void;
  health(health: Health): void;
  /** Without a result, the user gave up. */
  picked(result?: Pick<Site, "composer" | "user" | "assistant" | "newChat">): void;
}

/** From the chip. */
export interface FromChip {
  offer(request: { draft: Draft; unticked: Unticked }): Offer;
  /** Passes a notice to the content script, and gives its answer. */
  tell(notice: ChipNotice): unknown;
  pause(): void;
}

/** From the popup and the side panel. */
export interface FromPanel {
  /** Turns a site on as soon as its permission is granted, which may be after the popup has closed. */
  enable(request: { origin: string; tab: number | undefined; pick: boolean }): void;
  disable(origin: string): void;
  /** Turns a site off, and forgets the parts that were pointed out on it. */
  remove(origin: string): void;
  status(tab: number): { health: Health | undefined; thread: string | undefined; hasMessages: boolean };
  carry(request: { thread: string; origin: string }): void;
  /** Stores a tab's messages from before the first recorded one, and gives their number. */
  keepEarlier(tab: number): number;
  /** The side panel has connected sync or, with no address, turned it off. */
  syncWith(url: string): void;
}

type Requests = FromPage & FromChip & FromPanel;

export type Reply = { value: unknown } | { error: string };

export async function ask<K extends keyof Requests>(
  type: K,
  ...[body]: Parameters<Requests[K]>
): Promise<ReturnType<Requests[K]>> {
  const reply = (await browser.runtime.sendMessage({ type, body })) as Reply | undefined;
  if (!reply || "error" in reply) throw new Error(reply?.error ?? "The extension did not answer");
  return reply.value as ReturnType<Requests[K]>;
}

/** From the chip to its page's content script. "changing" is answered with whether the chip may change. */
export type ChipNotice =
  | { notice: "changing" }
  | { notice: "shown"; serial: number; additions: Additions | undefined }
  | { notice: "expand"; open: boolean };

/** From the background script, to one tab or to the side panel. "read" is answered with a `ChatView`. */
export type Notice =
  { notice: "settings" | "pick" | "stored" | "read" } | ({ notice: "preview" } & Preview) | ChipNotice;

/** What `listener` returns, if anything, is the answer. */
export function onNotice(listener: (notice: Notice) => unknown): void {
  browser.runtime.onMessage.addListener((message: Partial<Notice>, _, respond) => {
    const answer = message.notice && listener(message as Notice);
    if (answer !== undefined) respond(answer);
  });
}
