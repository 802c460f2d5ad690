// Previews additions while the user types, and puts them in the message as the user sends it.
// Only events that the browser marks as the user's own start either.
import { ask, type Health } from "../shared/messages.js";
import type { Site } from "../shared/sites.js";
import type { ChipFrame } from "./chip-frame.js";
import { append, textOf } from "./composer.js";
import { around, find } from "./page.js";
import type { Recorder } from "./recorder.js";

const PREVIEW_MS = 200;
const DEADLINE_MS = 300;
const EDITABLE = ["textarea", "[contenteditable=true]", "[contenteditable='']"];

const wait = (ms: number): Promise<undefined> => new Promise((resolve) => setTimeout(() => resolve(undefined), ms));

export class Sender {
  #previewing: ReturnType<typeof setTimeout> | undefined;
  #sending = false;

  constructor(
    private readonly site: Site,
    private readonly recorder: Recorder,
    private readonly chip: ChipFrame,
    private readonly report: (health: Health) => void,
  ) {}

  handle(event: Event): void {
    if (!event.isTrusted || this.recorder.temporary) return;
    const composer = around(event.target, this.site.composer);
    if (event.type === "click") {
      const [box] = around(event.target, this.site.send) ? find(this.site.composer, { visible: true }) : [];
      if (box) this.#intercept(event, box);
    } else if (event instanceof KeyboardEvent && event.key === "Enter" && !event.shiftKey && !event.altKey) {
      // Safari reports the key that confirms a candidate as not composing, but with this code.
      if (event.isComposing || event.keyCode === 229) return;
      // With a list of suggestions open, Enter picks one.
      if (composer && !composer.matches("[aria-expanded=true], [aria-activedescendant]"))
        this.#intercept(event, composer);
      else if (around(event.target, EDITABLE) && find(this.site.composer).length === 0) this.report("markup");
    } else if (composer) {
      clearTimeout(this.#previewing);
      this.#previewing = setTimeout(() => this.#preview(composer), PREVIEW_MS);
    } else if (around(event.target, EDITABLE) && find(this.site.composer).length === 0) {
      this.report("markup");
    }
  }

  stop(): void {
    clearTimeout(this.#previewing);
    this.chip.show(undefined);
  }

  #preview(composer: HTMLElement): void {
    const text = textOf(composer);
    this.chip.show(text.trim() ? composer : undefined);
    if (text.trim()) ask("preview", { chat: this.recorder.chat, text }).catch(() => this.report("slow"));
  }

  #intercept(event: Event, composer: HTMLElement): void {
    const text = textOf(composer);
    // A site that is still answering will not send, and a message that was not sent after all has its additions.
    if (!text.trim() || find(this.site.busy).length > 0 || (!this.#sending && text.trimEnd().endsWith("[/Kedge]")))
      return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (this.#sending) return;
    this.#sending = true;
    this.stop();
    void this.#send(event, composer, text).finally(() => (this.#sending = false));
  }

  async #send(event: Event, composer: HTMLElement, text: string): Promise<void> {
    const composing = ask("compose", { chat: this.recorder.chat, text }).catch(() => undefined);
    const deadline = wait(DEADLINE_MS);
    this.recorder.sending(text);
    const blocks = await Promise.race([composing, deadline]);
    const added = blocks === "" || (blocks !== undefined && append(composer, `\n\n${blocks}`));
    this.report(added ? "on" : "slow");
    // The editor takes the text into its own state once this task has ended.
    if (blocks) await wait(30);

    const clicked = event.type === "click" ? around(event.target, this.site.send) : undefined;
    const isReady = (button: HTMLElement): boolean =>
      button.isConnected && !button.matches(":disabled, [aria-disabled=true]");
    const button = clicked && [clicked, ...find(this.site.send, { visible: true })].find(isReady);
    if (button) return button.click();
    // Enter is repeated as Enter, so that the site decides what it means. One that ignores a made-up key gets a click.
    const { ctrlKey = false, metaKey = false } = event as Partial<KeyboardEvent>;
    const key = {
      key: "Enter",
      code: "Enter",
      keyCode: 13,
      which: 13,
      ctrlKey,
      metaKey,
      bubbles: true,
      cancelable: true,
    };
    if (composer.dispatchEvent(new KeyboardEvent("keydown", key)))
      find(this.site.send, { visible: true }).find(isReady)?.click();
  }
}
