// Keeps the chip current while the user types, and adds what it shows as the user sends. It is given only events
// that the browser marks as the user's own.
import { type Additions, ask, type Health } from "../shared/messages.js";
import { blocksIn, isSame, ownWords } from "../shared/text.js";
import { Attempt, type Outcome } from "./attempt.js";
import { type ChipFrame, LEFT_OUT } from "./chip-frame.js";
import { EDITABLE, textOf } from "./composer.js";
import { around, chatOf, composerOf } from "./page.js";
import type { Recorder } from "./recorder.js";
import { BUTTON, clickSend, isSendButton } from "./send-button.js";
import type { Watcher } from "./watcher.js";

/** While the user types, the chip is brought up to date this often. */
const PREVIEW_MS = 120;

/** Safari reports the key that confirms an input method's candidate as not composing, but with this code. */
const isEnter = (event: Event): event is KeyboardEvent =>
  event instanceof KeyboardEvent && event.key === "Enter" && !event.isComposing && event.keyCode !== 229;
const isPlainEnter = (event: Event): boolean =>
  isEnter(event) && !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey);

/** Does what a key press that was held back would have done. */
function pressAgain(event: KeyboardEvent, composer: HTMLElement): void {
  const { key, code, keyCode, shiftKey, ctrlKey, metaKey } = event;
  const same = { key, code, keyCode, which: keyCode, shiftKey, ctrlKey, metaKey, bubbles: true, cancelable: true };
  const isUnhandled = ["keydown", "keypress"].every((type) => composer.dispatchEvent(new KeyboardEvent(type, same)));
  if (!isUnhandled) return;
  if (composer instanceof HTMLInputElement) composer.form?.requestSubmit();
  else document.execCommand("insertLineBreak");
}

function holdBack(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export class Sender {
  #previewing: ReturnType<typeof setTimeout> | undefined;
  #attempt: Attempt | undefined;
  /** Whether a key press or click is being held back until the chip has settled. */
  #isHolding = false;
  #isStopped = false;
  /** Whether Enter has started a line in the message being typed. */
  #startedLine = false;
  /** A site's editor for an earlier message, and what it held before the user changed it. */
  #edit: { box: HTMLElement; original: string } | undefined;

  constructor(
    private readonly watcher: Watcher,
    private readonly recorder: Recorder,
    private readonly chip: ChipFrame,
    private readonly report: (health: Health) => void,
    private enterIsNewLine: boolean,
  ) {
    chip.onReturn = () => this.#preview();
  }

  handle(event: Event): void {
    if (event.type === "beforeunload") return this.#attempt?.leave();
    const { site } = this.watcher;
    // The keys that send go on to make events of their own, which belong to the same attempt.
    const isLineBreak = event instanceof InputEvent && /^insert(LineBreak|Paragraph)$/.test(event.inputType);
    if (this.#attempt && (isLineBreak || (event instanceof PointerEvent && event.detail === 0))) return;
    this.#attempt?.end();

    const composer = composerOf(site);
    const isInside = event.target instanceof Node && Boolean(composer?.contains(event.target));
    const isSending = composer !== undefined && this.#sends(event, composer, isInside);
    if (this.watcher.isTemporary) return void (isSending && this.watcher.openTemporary());
    if (isSending) return this.#send(event, composer);

    const box = isInside ? undefined : around(event.target, EDITABLE);
    if (box && !composer && event.type === "beforeinput" && !(box instanceof HTMLInputElement)) this.report("markup");
    if (box && event.type !== "click" && box !== this.#edit?.box) this.#edit = { box, original: ownWords(textOf(box)) };
    if (isEnter(event) || (event.type === "click" && around(event.target, BUTTON))) this.#watch(composer);
    if (isInside) this.#previewSoon();
  }

  /** The page has changed, and may have emptied the box or opened another chat. */
  look(): void {
    if (this.chip.isShown) this.#preview();
  }

  stop(): void {
    this.#isStopped = true;
    this.#attempt?.end();
    clearTimeout(this.#previewing);
    this.chip.onReturn = undefined;
    this.chip.hide();
  }

  #sends(event: Event, composer: HTMLElement, isInside: boolean): boolean {
    const { site } = this.watcher;
    if (!textOf(composer).trim()) return false;
    if (event.type === "click")
      return isSendButton(site, composer, event.target) && !around(event.target, site.busy ?? []);
    // With a list of suggestions open, Enter picks one.
    if (!isInside || !isEnter(event) || composer.matches("[aria-expanded=true]")) return false;
    // Sites on which Enter starts a line send on Ctrl+Enter, or on Shift+Enter.
    return !event.altKey && (!event.shiftKey || this.enterIsNewLine || this.#startedLine);
  }

  /** Something that is not known to send may do so all the same, such as the button that saves an edit. */
  #watch(composer: HTMLElement | undefined): void {
    const { box, original = "" } = this.#edit ?? {};
    const edited = box?.isConnected && original ? ownWords(textOf(box)) : "";
    const text = composer ? ownWords(textOf(composer)) : "";
    if (edited && !isSame(edited, original)) this.recorder.expect({ text: edited, given: [], replaces: original });
    else if (text) this.recorder.expect({ text, given: [] });
  }

  #previewSoon(): void {
    this.#previewing ??= setTimeout(() => {
      this.#previewing = undefined;
      this.#preview();
    }, PREVIEW_MS);
  }

  #preview(): void {
    if (this.#attempt) return;
    const composer = composerOf(this.watcher.site);
    const text = composer ? textOf(composer) : "";
    // A site that failed to send a message may put it back, additions and all.
    if (!composer || !text.trim() || blocksIn(text).length > 0 || this.watcher.isTemporary) this.chip.hide();
    else this.chip.show(composer, { chat: chatOf(this.watcher.site), text });
  }

  #send(event: Event, composer: HTMLElement): void {
    // The page is not shown the additions for a key that is known not to send.
    if (this.enterIsNewLine && isPlainEnter(event)) return this.#try(event, composer, LEFT_OUT);
    const { site } = this.watcher;
    const shown = this.#isHolding ? undefined : this.chip.take();
    if (shown) {
      this.#try(event, composer, shown);
      // A site may redraw its button when the box grows, and React drops a click on what it has removed.
      return queueMicrotask(() => {
        if (event.type !== "click" || (event.target instanceof Node && event.target.isConnected)) return;
        holdBack(event);
        clickSend(site, composer, null);
      });
    }
    // The chip is in the middle of a change, which takes a few milliseconds.
    holdBack(event);
    if (this.#isHolding) return;
    this.#isHolding = true;
    void this.chip.takeWhenSettled().then(async (additions) => {
      if (!this.#isStopped && textOf(composer).trim()) this.#try(event, composer, additions);
      // An editor takes text into its own state once the task that typed it has ended.
      await new Promise((resolve) => setTimeout(resolve));
      this.#isHolding = false;
      if (event instanceof KeyboardEvent) pressAgain(event, composer);
      else clickSend(site, composer, event.target);
    });
  }

  #try(event: Event, composer: HTMLElement, additions: Additions): void {
    const turn = this.recorder.expect({ text: ownWords(textOf(composer)), given: additions.given });
    const attempt = new Attempt(composer, additions.blocks, (outcome) => {
      this.#attempt = undefined;
      this.chip.thaw();
      this.#learn(event, outcome);
      if (outcome !== "sent") return this.#previewSoon();
      this.chip.hide();
      this.report(attempt.isWhole && additions !== LEFT_OUT ? "on" : "slow");
      this.recorder.confirm(turn);
    });
    if (!attempt.isWhole) turn.given = [];
    this.#attempt = attempt;
  }

  /**
   * Enter also starts a line in a list, or during an answer. So it is taken never to send only on an added site,
   * and only once a message in which it started a line has been sent in another way.
   */
  #learn(event: Event, outcome: Outcome): void {
    const isEnterAlone = isPlainEnter(event);
    if (isEnterAlone && outcome === "newLine")
      this.#startedLine ||= !this.watcher.site.chatId && !getSelection()?.anchorNode?.parentElement?.closest("li, pre");
    if (outcome !== "sent") return;
    const isNewLine = !isEnterAlone && (this.enterIsNewLine || this.#startedLine);
    if (isNewLine !== this.enterIsNewLine) ask("enterIsNewLine", isNewLine).catch(() => undefined);
    [this.enterIsNewLine, this.#startedLine] = [isNewLine, false];
  }
}
