// Pieces that several views share.
import type { ThreadSummary } from "../sdk/index.js";
import type { Context } from "./context.js";
import { type Child, h, type Props } from "./dom.js";
import { icon, type IconName } from "./icons.js";

const PAGE = 50;

export function button(label: string, onclick: () => void, look = "", picture?: IconName): HTMLElement {
  return h("button", { type: "button", class: `button ${look}`, key: label, onclick }, picture && icon(picture), label);
}

/** A button that shows only an icon. `subject` tells it from the same button of other rows. */
export function iconButton(picture: IconName, label: string, subject: string, onclick: () => void): HTMLElement {
  return h(
    "button",
    {
      type: "button",
      class: `tool ${picture}`,
      key: picture,
      title: label,
      "aria-label": `${label}: ${clip(subject, 60)}`,
      onclick,
    },
    icon(picture),
  );
}

export function link(label: string, onclick: () => void): HTMLElement {
  return h("button", { type: "button", class: "link", onclick }, label);
}

export function tag(label: string, tone: "" | "good" | "bad" | "warn" | "accent" = ""): HTMLElement {
  return h("span", { class: `tag ${tone}` }, label);
}

export function heading(title: string, note: string, action?: Child): HTMLElement {
  return h("div", { class: "heading" }, h("h2", {}, title), action, note && h("p", { class: "muted" }, note));
}

export function empty(picture: IconName, title: string, note: string, action?: Child): HTMLElement {
  return h(
    "div",
    { class: "empty" },
    icon(picture),
    h("p", { class: "strong" }, title),
    h("p", { class: "muted" }, note),
    action,
  );
}

export function list(items: Child[]): Child {
  return items.length > 0 && h("ul", { class: "list" }, items);
}

export function section(title: string, content: Child): Child {
  return content && h("section", { key: title }, h("h3", {}, title), content);
}

export function row(key: string, content: Child, ...tools: Child[]): HTMLElement {
  return h("li", { class: "row", key }, h("div", { class: "content" }, content), h("div", { class: "tools" }, tools));
}

/** Small print, with dots between its parts. */
export function meta(...parts: Child[]): HTMLElement {
  return h(
    "p",
    { class: "meta" },
    parts.filter(Boolean).map((part) => h("span", {}, part)),
  );
}

/** Stored text, which may run in either direction. */
export function stored(text: string, look = ""): HTMLElement {
  return h("p", { class: `stored ${look}`, dir: "auto" }, text);
}

export function field(label: string, control: HTMLElement, hint?: string): HTMLElement {
  return h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));
}

export function input(name: string, props: Props = {}): HTMLInputElement {
  return h("input", { name, required: true, autocomplete: "off", ...props });
}

export function checkbox(name: string, label: string, props: Props = {}): HTMLElement {
  return h("label", { class: "check" }, h("input", { type: "checkbox", name, ...props }), label);
}

/** A code to copy by hand or by button. */
export function copyable({ words }: Context, label: string, code: string): Child {
  const box = h("textarea", { class: "code", readonly: true, rows: 3, "aria-label": label }, code);
  const outcome = h("span", { class: "muted", role: "status" });
  const copy = async (): Promise<void> => {
    box.select();
    const copied = await navigator.clipboard?.writeText(code).then(
      () => true,
      () => false,
    );
    outcome.textContent = copied ? words.copied : words.copyByHand;
  };
  return [
    box,
    h(
      "div",
      { class: "buttons" },
      button(words.copy, () => void copy()),
      outcome,
    ),
  ];
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** How many items of a long list to show. */
export function shownCount({ place }: Context): number {
  return (place.pages ?? 1) * PAGE;
}

export function more(context: Context, hidden: number): Child {
  const show = (): void => context.redraw({ pages: (context.place.pages ?? 1) + 1 });
  return (
    hidden > 0 &&
    h("button", { type: "button", class: "button wide", key: "more", onclick: show }, context.words.more(hidden))
  );
}

export function paged<T>(context: Context, items: T[], draw: (item: T) => Child): Child {
  const count = shownCount(context);
  return items.length > 0 && [list(items.slice(0, count).map(draw)), more(context, items.length - count)];
}

export type Titles = (thread: string) => string;

export function titlesOf(threads: ThreadSummary[]): Titles {
  const titles = new Map(threads.map(({ id, title }) => [id, title]));
  return (id) => titles.get(id) || id;
}

/** A link to where something was said. */
export function sourceLink(context: Context, titles: Titles, thread: string, message?: string): HTMLElement {
  return link(context.words.saidIn(clip(titles(thread), 36)), () => context.go({ view: "threads", thread, message }));
}

export function confirmForget(
  context: Context,
  id: string,
  text: string,
  consequence: string,
  then?: () => void,
): void {
  const { words, memory } = context;
  context.ask({
    title: words.forgetTitle,
    body: [
      stored(clip(text, 240), "quote"),
      h("p", { class: "muted" }, words.sentences(consequence, words.forgetFinal)),
    ],
    action: words.forget,
    danger: true,
    async submit() {
      await memory.forget(id);
      context.say(words.forgotten);
      then?.();
    },
  });
}

export function confirmUndo(context: Context, trace: string, text: string, consequence: string): void {
  const { words, memory } = context;
  context.ask({
    title: words.undoTitle,
    body: [stored(clip(text, 240), "quote"), h("p", { class: "muted" }, consequence)],
    action: words.undo,
    async submit() {
      await memory.rollback(trace);
      context.say(words.undone);
    },
  });
}
