// One try at sending. The additions are put in the box just before the site gets the user's own key press or click,
// so the site alone decides whether that sends. If it does not, they are taken out again.
import { append, linesIn, takeBack, textOf } from "./composer.js";

const LOOK_MS = 20;
/** By then a site that is sending has read the box. */
const READ_MS = 400;
/** Some sites empty the box only when their server has answered. */
const WAIT_MS = 2000;

export type Outcome = "sent" | "newLine" | "ignored";

export class Attempt {
  /** Whether the additions could be put in the box. */
  readonly isWhole: boolean;
  readonly #timer = setInterval(() => this.#look(), LOOK_MS);
  /** Time is counted in looks, so that a page too busy to have read the box is not hurried. */
  #looks = 0;
  #lines = Infinity;
  #isOver = false;

  constructor(
    private readonly box: HTMLElement,
    private readonly blocks: string,
    private readonly onEnd: (outcome: Outcome) => void,
  ) {
    this.isWhole = blocks === "" || append(box, blocks);
    // After an editor has redrawn the text in its own way, and before the site gets the key.
    queueMicrotask(() => (this.#lines = linesIn(box)));
  }

  /** Ends it now, by default with the outcome that shows so far. */
  end(outcome: Outcome = this.#outcome() ?? "ignored"): void {
    if (this.#isOver) return;
    this.#isOver = true;
    clearInterval(this.#timer);
    if (outcome !== "sent") takeBack(this.box, this.blocks);
    this.onEnd(outcome);
  }

  /** The page is being left. Straight after the key or click, that is how a plain form sends. */
  leave(): void {
    this.end(this.#looks * LOOK_MS < READ_MS ? "sent" : undefined);
  }

  #outcome(): Outcome | undefined {
    if (!this.box.isConnected || !textOf(this.box).trim()) return "sent";
    return linesIn(this.box) > this.#lines ? "newLine" : undefined;
  }

  #look(): void {
    const waited = ++this.#looks * LOOK_MS;
    if (this.#outcome() || waited >= WAIT_MS) this.end();
    else if (waited === READ_MS) takeBack(this.box, this.blocks);
  }
}
