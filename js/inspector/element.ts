// <kedge-inspector>: holds where the user is, listens to the memory, and draws the current view.
import type { Memory } from "../sdk/index.js";
import { type Context, type Place, type View, type ViewName, VIEWS } from "./context.js";
import { ask } from "./dialog.js";
import { type Child, h, patch } from "./dom.js";
import { icon } from "./icons.js";
import { button, empty } from "./parts.js";
import { STYLES } from "./styles.js";
import { activity } from "./views/activity.js";
import { data } from "./views/data.js";
import { facts } from "./views/facts.js";
import { health } from "./views/health.js";
import { rules } from "./views/rules.js";
import { search } from "./views/search.js";
import { sync } from "./views/sync.js";
import { thread } from "./views/thread.js";
import { threads } from "./views/threads.js";
import { type Words, wordsFor } from "./words/index.js";

const DRAW: Record<ViewName, View> = { threads, rules, facts, health, activity, sync, data };
/** A turn, an import or typing changes things many times running. */
const SETTLE_MS = 150;
const NOTICE_MS = 6000;

const Base = (globalThis.HTMLElement ?? Object) as typeof HTMLElement;

export class KedgeInspector extends Base {
  static readonly observedAttributes: string[] = ["lang", "view", "name", "sync-url", "device-name", "thread-action"];

  readonly #root = this.attachShadow({ mode: "open" });
  readonly #search = h("input", {
    type: "search",
    autocomplete: "off",
    oninput: (event: InputEvent) => this.#onSearch(event),
    oncompositionend: (event: InputEvent) => this.#onSearch(event),
  });
  readonly #tabs = h("div", {
    class: "tabs",
    role: "tablist",
    onkeydown: (event: KeyboardEvent) => this.#onTabKey(event),
  });
  readonly #panel = h("div", { class: "panel", id: "panel", role: "tabpanel", tabindex: 0 });
  readonly #notice = h("p", { class: "notice", role: "status" });
  readonly #frame = h(
    "div",
    { class: "frame" },
    h("label", { class: "search" }, icon("search"), this.#search),
    this.#tabs,
    this.#panel,
    this.#notice,
  );
  #memory: Memory | undefined;
  #place: Place = { view: "threads" };
  #stops: (() => void)[] = [];
  /** Counts drawings, so that a slow one cannot replace a later one. */
  #drawing = 0;
  /** The user has moved, and the next drawing starts at the top or at the message asked for. */
  #arriving = false;
  #due: ReturnType<typeof setTimeout> | undefined;
  #noticeEnds: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    super();
    // A constructed sheet needs no `unsafe-inline`.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    this.#root.adoptedStyleSheets = [sheet];
    this.#root.append(this.#frame);
    // A page may have set the property before this module loaded.
    if (Object.hasOwn(this, "memory")) {
      this.#memory = this.memory;
      Reflect.deleteProperty(this, "memory");
    }
  }

  /** The vault to show. The element never closes it. */
  get memory(): Memory | undefined {
    return this.#memory;
  }

  set memory(memory: Memory | undefined) {
    if (memory === this.#memory) return;
    // Nothing of one user's vault may stay on screen while another's loads.
    if (this.#memory) this.#go({ view: this.#place.view });
    for (const dialog of this.#root.querySelectorAll("dialog")) dialog.close();
    this.#panel.replaceChildren();
    this.#memory = memory;
    this.#listen();
  }

  /** Reads the vault again. Changes made through `memory` or by sync need no call. */
  refresh(): Promise<void> {
    return this.#draw();
  }

  showThread(thread: string, message?: string): void {
    this.#go({ view: "threads", thread, message });
  }

  connectedCallback(): void {
    this.#listen();
  }

  disconnectedCallback(): void {
    this.#listen();
  }

  attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (old === value) return;
    if (name === "view") this.#go({ view: VIEWS.find((view) => view === value) ?? "threads" });
    else void this.#draw();
  }

  get #words(): Words {
    return wordsFor(
      this.closest("[lang]")?.getAttribute("lang") || document.documentElement.lang || navigator.language,
    );
  }

  #listen(): void {
    for (const stop of this.#stops.splice(0)) stop();
    if (!this.isConnected) return;
    const soon = (): void => this.#drawSoon();
    // Another tab may have written while this one was in the background.
    addEventListener("focus", soon);
    const language = new MutationObserver(soon);
    language.observe(document.documentElement, { attributeFilter: ["lang"] });
    this.#stops.push(
      () => removeEventListener("focus", soon),
      () => language.disconnect(),
    );
    if (this.#memory) this.#stops.push(this.#memory.on("change", soon), this.#memory.on("sync", soon));
    void this.#draw();
  }

  #drawSoon(): void {
    // Reading the vault between an import's batches would slow it. The dialog draws when it closes.
    if (this.#due !== undefined || this.#root.querySelector("form[aria-busy]")) return;
    this.#due = setTimeout(() => {
      this.#due = undefined;
      void this.#draw();
    }, SETTLE_MS);
  }

  #go(place: Place): void {
    [this.#place, this.#arriving] = [place, true];
    this.#search.value = place.query ?? "";
    void this.#draw();
  }

  #onSearch(event: InputEvent): void {
    if (event.isComposing) return;
    [this.#place, this.#arriving] = [{ view: "threads", query: this.#search.value }, true];
    this.#drawSoon();
  }

  #onTabKey(event: KeyboardEvent): void {
    const at = VIEWS.indexOf(this.#place.view);
    const moves: Record<string, number> = {
      ArrowRight: at + 1,
      ArrowDown: at + 1,
      ArrowLeft: at - 1,
      ArrowUp: at - 1,
      Home: 0,
      End: -1,
    };
    const view = event.key in moves ? VIEWS.at((moves[event.key] ?? 0) % VIEWS.length) : undefined;
    if (!view) return;
    event.preventDefault();
    this.#go({ view });
    this.#root.getElementById(view)?.focus();
  }

  #say(message: string): void {
    this.#notice.textContent = message;
    clearTimeout(this.#noticeEnds);
    this.#noticeEnds = setTimeout(() => (this.#notice.textContent = ""), NOTICE_MS + message.length * 40);
  }

  #context(memory: Memory, words: Words): Context {
    return {
      memory,
      words,
      place: this.#place,
      attribute: (name) => this.getAttribute(name) ?? undefined,
      go: (place) => this.#go(place),
      redraw: (change) => {
        this.#place = { ...this.#place, ...change };
        void this.#draw();
      },
      ask: (question) =>
        ask(this.#frame, words, question, () => {
          if (!this.#root.activeElement) this.#panel.focus();
          void this.#draw();
        }),
      act: (work, done = "") =>
        void work()
          .then(
            () => this.#say(done),
            (error: unknown) => this.#say(words.error(error)),
          )
          .then(() => this.#draw()),
      say: (message) => this.#say(message),
      emit: (name, detail) => void this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true })),
    };
  }

  #drawFrame(words: Words): void {
    this.#frame.lang = words.locale;
    this.#search.placeholder = words.search;
    this.#search.setAttribute("aria-label", words.search);
    this.#tabs.setAttribute("aria-label", words.memory);
    this.#panel.setAttribute("aria-labelledby", this.#place.view);
    const tab = (view: ViewName): HTMLElement => {
      const selected = view === this.#place.view;
      const state = { "aria-selected": String(selected), "aria-controls": "panel", tabindex: selected ? 0 : -1 };
      return h(
        "button",
        { type: "button", role: "tab", id: view, ...state, onclick: () => this.#go({ view }) },
        icon(view),
        h("span", {}, words.views[view]),
      );
    };
    patch(this.#tabs, VIEWS.map(tab));
  }

  async #content(words: Words, place: Place): Promise<Child> {
    if (!this.#memory) return h("p", { class: "empty muted" }, words.opening);
    const view = place.thread ? thread : place.query?.trim() ? search : DRAW[place.view];
    try {
      return await view(this.#context(this.#memory, words));
    } catch (error) {
      return empty(
        "warning",
        words.unreadable,
        words.error(error),
        button(words.retry, () => void this.#draw()),
      );
    }
  }

  async #draw(): Promise<void> {
    if (!this.isConnected) return;
    const [drawing, words, place] = [++this.#drawing, this.#words, this.#place];
    this.#drawFrame(words);
    this.#panel.setAttribute("aria-busy", "true");
    const content = await this.#content(words, place);
    if (drawing !== this.#drawing || place !== this.#place) return;
    const hadFocus = this.#panel.contains(this.#root.activeElement);
    patch(this.#panel, [h("div", { class: "view", key: `${place.view} ${place.thread ?? ""}` }, content)]);
    this.#panel.removeAttribute("aria-busy");
    const target = this.#arriving ? this.#panel.querySelector<HTMLElement>(".target") : null;
    target?.querySelector("details")?.setAttribute("open", "");
    if (this.#arriving) this.#panel.scrollTop = target ? target.offsetTop - 16 : 0;
    this.#arriving = false;
    if (hadFocus && !this.#root.activeElement) (target ?? this.#panel).focus({ preventScroll: true });
  }
}
