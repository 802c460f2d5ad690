// Watches the page and records its conversation whenever it has come to rest.
import { ask, type Health, type Spoken } from "../shared/messages.js";
import { hashOf } from "../shared/hash.js";
import { chatIdOf, type Site } from "../shared/sites.js";
import { find, isTemporary, messagesOf } from "./page.js";

/** The page is read this often while it changes. Two equal readings mean that it is at rest. */
const READ_MS = 500;
/** A message that was sent and cannot be found after this long shows that the selectors no longer fit. */
const MISSING_MS = 6000;

const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");

interface Reading {
  chat: string | undefined;
  messages: Spoken[];
  json: string;
  busy: boolean;
}

export class Recorder {
  readonly #observer = new MutationObserver(() => this.#soon());
  #timer: ReturnType<typeof setTimeout> | undefined;
  #last: Reading | undefined;
  /** What was last recorded, or what a chat showed when it was left. The page may show that a while longer. */
  #settled = "";
  #madeUpId: string | undefined;
  #wasTemporary = false;
  #sent: { text: string; at: number; seen: boolean } | undefined;

  /** While `paused` it records nothing, and only notes which turns to leave out when it records that chat again. */
  constructor(
    private site: Site,
    private paused: boolean,
    private readonly report: (health: Health) => void,
  ) {
    this.#read();
    this.#observer.observe(document, {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ["data-is-streaming"],
    });
    this.#soon();
  }

  /** Takes new settings, and keeps what it knows of the page, such as that its chat is temporary. */
  adapt(site: Site, paused: boolean): void {
    this.#read();
    [this.site, this.paused] = [site, paused];
    this.#soon();
  }

  stop(): void {
    this.#observer.disconnect();
    clearTimeout(this.#timer);
  }

  get chat(): string | undefined {
    return chatIdOf(this.site, location) ?? this.#madeUpId;
  }

  /** A site may drop its sign of a temporary chat once the chat is under way. */
  get temporary(): boolean {
    return isTemporary(this.site) || this.#wasTemporary;
  }

  /** The user is sending `text`, so whatever the page shows is final. */
  sending(text: string): void {
    void this.#record(this.#read());
    this.#sent = { text: letters(text), at: Date.now(), seen: false };
    this.#soon();
  }

  #soon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      const [before, now] = [this.#last, this.#read()];
      if (now.json === before?.json && now.chat === before.chat && !now.busy) void this.#record(now);
      else this.#soon();
      this.#watchForSent(now);
    }, READ_MS);
  }

  #read(): Reading {
    const messages = messagesOf(this.site);
    const before = this.#last;
    const sameOpening = messages[0]?.content === before?.messages[0]?.content;
    if (messages.length === 0 || (!sameOpening && messages[1]?.content !== before?.messages[1]?.content))
      this.#madeUpId = undefined;
    const temporary =
      isTemporary(this.site) ||
      (this.#wasTemporary && messages.length > 0 && (sameOpening || before?.messages.length === 0));
    if (temporary !== this.#wasTemporary) this.report(temporary ? "temporary" : "on");
    this.#wasTemporary = temporary;

    const now = { chat: this.chat, messages, json: JSON.stringify(messages), busy: find(this.site.busy).length > 0 };
    if (before?.chat !== undefined && before.chat !== now.chat) {
      this.#sent = undefined;
      this.#settled = sameOpening ? now.json : before.json;
    }
    if (this.paused && before) this.#noteOffRecord(before, now);
    return (this.#last = now);
  }

  /** A chat that grows by a turn is being talked in; one that appears whole is only being opened. */
  #noteOffRecord(before: Reading, { chat, messages }: Reading): void {
    const isSameChat = before.chat === undefined || (before.chat === chat && before.messages.length > 0);
    const last = messages.findLast(({ role }) => role === "user");
    const isNew =
      last &&
      messages.length <= before.messages.length + 2 &&
      before.messages.every(({ content }) => content !== last.content);
    if (isSameChat && isNew) ask("offRecord", hashOf(messages[0], last)).catch(() => undefined);
  }

  #placeOfSent(messages: readonly Spoken[]): number | undefined {
    const at = messages.findLastIndex(({ role }) => role === "user");
    const [shown, sent] = [letters(messages[at]?.content ?? ""), this.#sent?.text];
    return sent !== undefined && at >= 0 && (shown === sent || shown.startsWith(`${sent}Kedge`)) ? at : undefined;
  }

  #watchForSent({ messages, json }: Reading): void {
    if (!this.#sent || this.#sent.seen || this.temporary) return;
    this.#sent.seen = json !== this.#settled && messages.some(({ role }) => role === "user");
    if (this.#sent.seen) return;
    if (Date.now() - this.#sent.at < MISSING_MS) return this.#soon();
    this.#sent.seen = true;
    this.report("markup");
  }

  async #record({ messages, json, chat: known }: Reading): Promise<void> {
    if (this.paused || this.temporary || messages.length === 0 || json === this.#settled) return;
    if (!known && !this.site.chatId && messages.length > 1) this.#madeUpId = hashOf(messages[0], messages[1]);
    const chat = known ?? this.#madeUpId;
    if (!chat) return;
    const sent = this.#placeOfSent(messages);
    if (sent !== undefined) this.#sent = undefined;
    this.#settled = json;
    await ask("record", { chat, messages, sent }).catch(() => {
      this.#settled = "";
      this.report("slow");
    });
  }
}
