// What the extension's parts say to each other. A web page can send none of it.
import { browser } from "@wxt-dev/browser";
import type { Addition } from "kedge";
import type { Site } from "./sites.js";

export interface Spoken {
  role: "user" | "assistant";
  content: string;
}

export interface Draft {
  /** The site's id for the chat, once it has one. */
  chat: string | undefined;
  text: string;
}

/** What the chip shows: the additions to the message being typed, and the ids of those removed. */
export interface Chip {
  items: Addition[];
  removed: string[];
}

export type Health = "on" | "temporary" | "slow" | "markup";

/** From the content script. Only `compose` returns anything of the vault's, and only as the user sends. */
export interface FromPage {
  hello(): { site: Site | undefined; paused: boolean };
  preview(draft: Draft): void;
  compose(draft: Draft): string;
  /** `sent` is the place of a message that the user has just sent, if there is one. */
  record(seen: { chat: string; messages: Spoken[]; sent: number | undefined }): void;
  /** A turn that was made during a pause, as the hash of its chat's first message and its own. */
  offRecord(turn: string): void;
  health(health: Health): void;
  picked(selectors: Pick<Site, "composer" | "send" | "user" | "assistant">): void;
}

/** From the chip. */
export interface FromChip {
  chip(): Chip;
  remove(ids: string[]): void;
  expand(open: boolean): void;
  pause(): void;
}

/** From the popup and the side panel. */
export interface FromPanel {
  /** Turns a site on as soon as its permission is granted, which may be after the popup has closed. */
  enable(request: { origin: string; tab: number | undefined; pick: boolean }): void;
  disable(origin: string): void;
  status(tab: number): { health: Health | undefined; thread: string | undefined };
  carry(request: { thread: string; origin: string }): void;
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

/** From the background script, to one tab or to the side panel. */
export type Notice =
  { notice: "settings" | "pick" | "stored" } | { notice: "expand"; open: boolean } | { notice: "chip" };

export function onNotice(listener: (notice: Notice) => void): void {
  browser.runtime.onMessage.addListener((message: Partial<Notice>) => {
    if (message.notice) listener(message as Notice);
  });
}
