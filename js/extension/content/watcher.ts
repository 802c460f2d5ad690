// Says when the page has changed, and remembers that its chat is temporary.
import type { Site } from "../shared/sites.js";
import { find, saysTemporary } from "./page.js";

/** The page is looked at this often while it changes. */
const LOOK_MS = 400;

export class Watcher {
  readonly #observer = new MutationObserver(() => this.lookAgain());
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** The temporary chat on the page: its address, its first message, and whether that is still to be shown. */
  #temporary: { address: string; opening: string | undefined; isOpening: boolean } | undefined;

  constructor(
    public site: Site,
    private readonly onChange: () => void,
  ) {
    this.#observer.observe(document, { subtree: true, childList: true, characterData: true });
  }

  /** A site may drop its sign of a temporary chat once the chat is under way, so the chat is followed. */
  get isTemporary(): boolean {
    const [isSaid, known] = [saysTemporary(this.site), this.#temporary];
    if (!isSaid && !known) return false;
    const [address, opening] = [location.href, find(this.site.user)[0]?.textContent?.slice(0, 200)];
    const isOpening = Boolean(known?.isOpening) && opening === undefined;
    const goesOn = opening !== undefined && (known?.address === address || (known?.opening ?? opening) === opening);
    this.#temporary = isSaid || isOpening || goesOn ? { address, opening, isOpening } : undefined;
    return this.#temporary !== undefined;
  }

  /** A message is being sent in a temporary chat, whose page may show nothing for a while. */
  openTemporary(): void {
    if (this.#temporary) this.#temporary.isOpening = true;
  }

  lookAgain(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.onChange();
    }, LOOK_MS);
  }

  stop(): void {
    this.#observer.disconnect();
    clearTimeout(this.#timer);
  }
}
