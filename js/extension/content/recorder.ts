// Follows the one message that the user was last seen to send, and its answer. Whatever else the page shows may
// have been said in a pause, here or elsewhere, and is never recorded.
import { ask, type ChatView, type Health, type Turn } from "../shared/messages.js";
import { isAlike, isSame } from "../shared/text.js";
import { chatOf, find } from "./page.js";
import type { Watcher } from "./watcher.js";

/** An answer that has not changed for this long is complete, unless the site says that it is busy. */
const REST_MS = 700;
/** After its address changes, a site may go on showing the chat that was left for this long. */
const LINGER_MS = 1600;
/** How long a page at rest is given to show a sent message, or a new chat's id. */
const PATIENCE_MS = 6000;

interface Followed {
  /** As the background script was last told it. */
  turn: Turn;
  /** Whether the background script holds it until the chat has an id. */
  isHeld: boolean;
  /** Set once the message has been seen on the page. */
  seen?: { previous: string | undefined };
  answer?: string;
  /** When the answer last changed, or the site was last busy. */
  changedAt: number;
  /** The id in the address, since when it has been there, and whether the message was last on the page under it. */
  address: { id: string | undefined; since: number; hasMessage: boolean };
}

const saidIn = ({ messages }: ChatView): string[] =>
  messages.filter(({ role }) => role === "user").map(({ content }) => content);

/** Whether the user's last message on the page is new since `turn` was sent, and reads like it. */
function endsWith(chat: ChatView, turn: Turn): boolean {
  const said = saidIn(chat);
  return said.length > 0 && said.join("\0") !== saidIn(turn.chat).join("\0") && isAlike(said.at(-1) ?? "", turn.text);
}

/** Whether the page alone proves that `turn` was sent: the same chat has grown by it, or ends with its edit. */
function proves(chat: ChatView, turn: Turn): boolean {
  if (!endsWith(chat, turn) || (turn.chat.id !== chat.id && turn.chat.messages.length > 0)) return false;
  const said = saidIn(chat);
  return turn.replaces === undefined ? said.at(-2) === saidIn(turn.chat).at(-1) : isSame(said.at(-1) ?? "", turn.text);
}

export class Recorder {
  #expected: { turn: Turn; at: number } | undefined;
  #followed: Followed | undefined;

  constructor(
    private readonly watcher: Watcher,
    private readonly report: (health: Health) => void,
  ) {}

  /** The user has done something that may send this message. It is recorded on `confirm`, or once the page shows it. */
  expect(message: Pick<Turn, "text" | "given" | "replaces">): Turn {
    this.look();
    const key = crypto.getRandomValues(new Uint32Array(2)).join();
    this.#expected = { turn: { ...message, key, chat: chatOf(this.watcher.site) }, at: Date.now() };
    this.watcher.lookAgain();
    return this.#expected.turn;
  }

  /** The site has taken the message that was expected. */
  confirm(turn: Turn): void {
    if (this.#expected?.turn !== turn) return;
    this.#expected = undefined;
    this.#finish();
    const address = { id: turn.chat.id, since: 0, hasMessage: false };
    this.#followed = { turn, isHeld: true, changedAt: Date.now(), address };
    this.#tell(this.#followed, {});
    this.watcher.lookAgain();
  }

  /** Reads the page. Returns whether to look again even if the page does not change. */
  look(): boolean {
    if (this.watcher.isTemporary) this.#expected = this.#followed = undefined;
    if (!this.#expected && !this.#followed) return false;
    const chat = chatOf(this.watcher.site);
    if (this.#expected && Date.now() - this.#expected.at > 2 * PATIENCE_MS) this.#expected = undefined;
    if (this.#expected && proves(chat, this.#expected.turn)) this.confirm(this.#expected.turn);
    const followed = this.#followed;
    if (!followed) return false;
    if (this.#read(followed, chat)) return this.#settle(followed);
    this.#finish();
    return false;
  }

  /** Stops recording, and keeps as much of the answer as there is. */
  leave(): void {
    this.look();
    this.#finish();
    this.#expected = undefined;
  }

  /** Takes in what the page shows of the turn. Returns false if the page has moved on from it. */
  #read(followed: Followed, chat: ChatView): boolean {
    const { turn, address, seen } = followed;
    if (chat.id !== address.id) {
      // Only a new chat's address changes while the user stays in it, and then only once it has an id.
      if (!followed.isHeld || (address.id !== turn.chat.id && address.hasMessage)) return false;
      followed.address = { id: chat.id, since: Date.now(), hasMessage: false };
    }
    const said = saidIn(chat);
    const previous = said.at(-2);
    const isShown = endsWith(chat, turn) && (!seen || previous === undefined || previous === seen.previous);
    followed.address.hasMessage = isShown;
    // A page with no messages may be loading this same chat.
    if (!isShown) return !seen || said.length === 0;
    followed.seen ??= { previous };
    const last = chat.messages.at(-1);
    const answer = (last?.role === "assistant" && last.content) || followed.answer;
    if (answer !== followed.answer || find(this.watcher.site.busy).length > 0) followed.changedAt = Date.now();
    followed.answer = answer;
    return true;
  }

  /** Reports what has come to rest. Returns whether anything has yet to. */
  #settle(followed: Followed): boolean {
    const { turn, address, answer, seen } = followed;
    const rested = Date.now() - followed.changedAt;
    if (answer !== turn.answer && rested >= REST_MS) this.#tell(followed, { answer });
    if (followed.isHeld && turn.lateId === undefined) {
      const hasNewId = address.id !== undefined && address.id !== turn.chat.id && address.hasMessage;
      // An added site may give its chats no ids at all.
      const patience = answer && !this.watcher.site.chatId ? LINGER_MS : PATIENCE_MS;
      if (hasNewId ? Date.now() - address.since >= LINGER_MS : rested >= patience)
        this.#tell(followed, { lateId: hasNewId ? address.id : null });
    }
    if (!seen && rested >= PATIENCE_MS) this.report("markup");
    return followed.isHeld || answer !== followed.turn.answer || (!seen && rested < PATIENCE_MS);
  }

  #finish(): void {
    const followed = this.#followed;
    this.#followed = undefined;
    if (!followed || (!followed.isHeld && followed.answer === followed.turn.answer)) return;
    const { turn, answer, address } = followed;
    this.#tell(followed, { answer, lateId: turn.lateId ?? ((address.hasMessage && address.id) || null) });
  }

  #tell(followed: Followed, news: Partial<Turn>): void {
    followed.turn = { ...followed.turn, ...news };
    ask("record", followed.turn).then(
      (isHeld) => (followed.isHeld &&= isHeld),
      () => {
        if (this.#followed === followed) this.#followed = undefined;
        this.report("slow");
      },
    );
  }
}
