// The frame that holds the chip, and the additions that match what it shows. Its origin is the extension's, and
// its size depends on nothing in the vault, so the page learns nothing from it.
import { browser } from "@wxt-dev/browser";
import { make, say } from "../shared/dom.js";
import { type Additions, ask, type Draft, type Notice } from "../shared/messages.js";
import { type Box, clearest, moveTo, withinWindow } from "./placing.js";

const [CLOSED, OPEN] = [
  { width: 190, height: 30 },
  { width: 380, height: 290 },
];
const GAP = 14;
/** Looking for room is costly, so beside a composer that has not moved it is done this seldom. */
const PLACE_MS = 350;
const SETTLE_MS = 1000;

const NOTHING: Additions = { blocks: "", given: [] };
/** Nothing, where memory failed or had no time to offer anything. */
export const LEFT_OUT: Additions = { blocks: "", given: [] };

export class ChipFrame {
  /** Called when the chip needs the draft again: it has loaded, or the user has come back from it. */
  onReturn: (() => void) | undefined;
  readonly #host = document.createElement("div");
  readonly #frame = make("iframe", { title: say("chipTitle") });
  /** A page can embed the chip's document too, but cannot know the name that its drafts are sent to. */
  readonly #name = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #composer: HTMLElement | undefined;
  #closed: { beside: string; at: number; box: Box } | undefined;
  #isOpen = false;
  #draft: string | undefined;
  #serial = 0;
  /** What the chip says of an earlier draft than this may predate a tick. Infinite while the user is in the chip. */
  #trustedFrom = 0;
  /** Those of the ticked items on screen. Unknown while the chip changes. */
  #additions: Additions | undefined = LEFT_OUT;
  #isFrozen = false;
  #onSettled: (() => void) | undefined;

  constructor() {
    this.#host.attachShadow({ mode: "closed" }).append(this.#frame);
    this.#frame.src = browser.runtime.getURL(`/chip.html#${this.#name}`);
    // A frame whose colour scheme differs from its document's is given an opaque backdrop.
    this.#frame.style.cssText =
      "position:fixed;z-index:2147483647;border:0;border-radius:15px;color-scheme:light dark;display:none";
    this.#frame.onload = () => this.#askAgain();
    for (const event of ["resize", "scroll"])
      addEventListener(event, () => this.#place(), { capture: true, passive: true });
    // A click in the frame never reaches this window.
    addEventListener("pointerdown", () => this.#expand(false), true);
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#expand(false), true);
    addEventListener("blur", ({ isTrusted }) => {
      if (isTrusted && this.isShown) [this.#additions, this.#trustedFrom] = [undefined, Infinity];
    });
    addEventListener("focus", ({ isTrusted }) => {
      if (!isTrusted || !this.isShown) return;
      this.#additions = undefined;
      this.#askAgain();
    });
  }

  get isShown(): boolean {
    return this.#composer !== undefined;
  }

  /** Shows the chip beside `composer`, and has it list what `draft` would be given. */
  show(composer: HTMLElement, draft: Draft): void {
    this.#composer = composer;
    if (!this.#host.isConnected) document.documentElement.append(this.#host);
    this.#place();
    const key = JSON.stringify([
      draft.text,
      draft.chat.id,
      draft.chat.messages.findLast(({ role }) => role === "user"),
    ]);
    if (key !== this.#draft) this.#preview(draft);
    this.#draft = key;
  }

  /** Hides the chip, and has it forget the draft and its ticks. */
  hide(): void {
    if (!this.isShown) return;
    this.#composer = this.#draft = this.#closed = undefined;
    [this.#isOpen, this.#additions] = [false, LEFT_OUT];
    this.#place();
    this.#preview(undefined);
    this.#trustedFrom = this.#serial + 1;
  }

  /** The additions that are on screen, which stay so until `thaw`; `undefined` while the chip is changing. */
  take(): Additions | undefined {
    if (!this.isShown) return LEFT_OUT;
    if (!this.#frame.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true })) return NOTHING;
    this.#isFrozen = this.#additions !== undefined;
    return this.#additions;
  }

  async takeWhenSettled(): Promise<Additions> {
    if (this.#trustedFrom === Infinity) this.#askAgain();
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#onSettled?.(), SETTLE_MS);
      this.#onSettled = () => {
        clearTimeout(timer);
        this.#onSettled = undefined;
        resolve(this.take() ?? LEFT_OUT);
      };
    });
  }

  thaw(): void {
    if (this.#isFrozen) this.#draft = undefined;
    this.#isFrozen = false;
  }

  /** Takes a notice from the chip, and gives its answer. */
  hear(notice: Notice): boolean | undefined {
    if (notice.notice === "expand") this.#expand(notice.open);
    if (notice.notice === "changing") {
      if (this.#isFrozen || !this.isShown) return false;
      this.#additions = undefined;
      return true;
    }
    if (notice.notice === "shown" && notice.serial >= this.#trustedFrom) {
      this.#additions = notice.additions ?? LEFT_OUT;
      this.#onSettled?.();
    }
    return undefined;
  }

  #askAgain(): void {
    [this.#draft, this.#trustedFrom] = [undefined, this.#serial + 1];
    this.onReturn?.();
  }

  #preview(draft: Draft | undefined): void {
    ask("preview", { chip: this.#name, serial: ++this.#serial, draft }).catch(() => undefined);
  }

  #expand(open: boolean): void {
    if (open === this.#isOpen) return;
    this.#isOpen = open;
    this.#place();
  }

  #place(): void {
    const composer = this.#composer?.isConnected ? this.#composer.getBoundingClientRect() : undefined;
    this.#frame.style.display = composer ? "block" : "none";
    if (!composer) return;
    const { left, right, top, bottom } = composer;
    const [above, below] = [top - GAP - CLOSED.height, bottom + GAP];
    const beside = [left, right, top, bottom].join();
    if (beside !== this.#closed?.beside || Date.now() - this.#closed.at > PLACE_MS) {
      const lefts = [right - CLOSED.width, (left + right - CLOSED.width) / 2, left];
      const boxes = [above, below, above - CLOSED.height].flatMap((top) =>
        lefts.map((left) => ({ left, top, ...CLOSED })),
      );
      this.#closed = { beside, at: Date.now(), box: clearest(boxes, this.#host) };
    }
    const closed = this.#closed.box;
    const opensUp = top - GAP - OPEN.height >= 0 || top > innerHeight - bottom;
    const open = {
      ...OPEN,
      left: closed.left + closed.width - OPEN.width,
      top: opensUp ? top - GAP - OPEN.height : below,
    };
    moveTo(this.#frame, this.#isOpen ? withinWindow(open) : closed);
  }
}
