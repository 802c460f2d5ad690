// The frame that holds the chip. Its origin is the extension's, and its size depends on nothing in the
// vault, so the page learns nothing from it.
import { browser } from "@wxt-dev/browser";
import { make, say } from "../shared/dom.js";

const SIZES = { closed: [220, 34], open: [380, 300] } as const;

export class ChipFrame {
  readonly #host = document.createElement("div");
  readonly #frame = make("iframe", { title: say("chipTitle") });
  #composer: HTMLElement | undefined;
  #open = false;

  constructor() {
    this.#host.attachShadow({ mode: "closed" }).append(this.#frame);
    this.#frame.src = browser.runtime.getURL("/chip.html");
    // A frame whose colour scheme differs from its document's is given an opaque backdrop.
    this.#frame.style.cssText = "position:fixed;z-index:2147483647;border:0;color-scheme:light dark;display:none";
    for (const event of ["resize", "scroll"])
      addEventListener(event, () => this.#place(), { capture: true, passive: true });
  }

  /** Shows the chip above `composer`, or hides it. */
  show(composer: HTMLElement | undefined): void {
    this.#composer = composer;
    if (composer && !this.#host.isConnected) document.documentElement.append(this.#host);
    this.#open &&= composer !== undefined;
    this.#place();
  }

  expand(open: boolean): void {
    this.#open = open;
    this.#place();
  }

  #place(): void {
    const box = this.#composer?.isConnected ? this.#composer.getBoundingClientRect() : undefined;
    if (!box) return void (this.#frame.style.display = "none");
    const [wanted, height] = SIZES[this.#open ? "open" : "closed"];
    const width = Math.min(wanted, innerWidth - 16);
    const [left, top] = [Math.max(8, box.right - width), Math.max(8, box.top - height - 14)];
    Object.assign(this.#frame.style, {
      display: "block",
      width: `${width}px`,
      height: `${height}px`,
      left: `${left}px`,
      top: `${top}px`,
    });
  }
}
