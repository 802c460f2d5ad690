// Reading a chat site's page by its selectors.
import type { ChatView, Spoken } from "../shared/messages.js";
import { chatIdOf, type Site } from "../shared/sites.js";
import { ownWords } from "../shared/text.js";

/** Enough of a chat's end to know it by. */
const LATEST = 40;
const UNREAD =
  "button, svg, style, script, textarea, [hidden], [aria-hidden=true], [contenteditable=true], .sr-only, .cdk-visually-hidden";
const BLOCKS = /^(P|DIV|LI|TR|H[1-6]|PRE|BLOCKQUOTE|SECTION|ARTICLE|TABLE|UL|OL)$/;

/** The elements of the first selector that matches any. A site can keep a hidden composer that matches first. */
export function find(selectors: readonly string[] = [], { visible = false } = {}): HTMLElement[] {
  for (const selector of selectors) {
    const found = [...document.querySelectorAll<HTMLElement>(selector)].filter(
      (element) => !visible || element.checkVisibility(),
    );
    if (found.length > 0) return found;
  }
  return [];
}

export function around(target: EventTarget | null, selectors: readonly string[]): HTMLElement | undefined {
  return target instanceof Element && selectors.length > 0
    ? (target.closest<HTMLElement>(selectors.join()) ?? undefined)
    : undefined;
}

/** An element's words, with its lines, list numbers and code fences, and without its controls. It causes no layout. */
export function wordsOf(root: Element): string {
  const pieces: string[] = [];
  const endLine = (): unknown =>
    pieces.length > 0 &&
    !pieces.at(-1)?.endsWith("\n") &&
    !/^(-|\d+\.) $/.test(pieces.at(-1) ?? "") &&
    pieces.push("\n");
  const read = (node: Node, place: number): void => {
    if (node instanceof Text) return void (node.data && pieces.push(node.data));
    if (!(node instanceof Element) || (node !== root && node.matches(UNREAD))) return;
    if (node.tagName === "BR") return void pieces.push("\n");
    const isCode = node.tagName === "PRE" && node.querySelector("code") !== null;
    if (BLOCKS.test(node.tagName)) endLine();
    if (node.tagName === "LI")
      pieces.push(node.parentElement instanceof HTMLOListElement ? `${node.parentElement.start + place}. ` : "- ");
    if (isCode) pieces.push("```\n");
    let elements = 0;
    for (const child of node.childNodes) read(child, child instanceof Element ? elements++ : 0);
    if (/^T[DH]$/.test(node.tagName)) pieces.push(" | ");
    if (BLOCKS.test(node.tagName)) endLine();
    if (isCode) pieces.push("```\n");
  };
  read(root, 0);
  return pieces.join("").replaceAll("\u00a0", " ").trim();
}

/** The box for a new message. A site's editor for an earlier message can look the same, but comes before it. */
export function composerOf(site: Site): HTMLElement | undefined {
  return find(site.composer, { visible: true }).at(-1);
}

/** The chat as the page shows it, or its `latest` messages. The pieces of one answer are joined. */
export function chatOf(site: Site, latest = LATEST): ChatView {
  const roles = new Map<Element, Spoken["role"]>();
  for (const role of ["user", "assistant"] as const) for (const element of find(site[role])) roles.set(element, role);
  const groups: { role: Spoken["role"]; pieces: Element[] }[] = [];
  for (const element of document.querySelectorAll([...site.user, ...site.assistant].join())) {
    const [role, last] = [roles.get(element), groups.at(-1)];
    if (!role || last?.pieces.at(-1)?.contains(element)) continue;
    if (role === "assistant" && last?.role === role) last.pieces.push(element);
    else groups.push({ role, pieces: [element] });
  }
  const messages = groups.slice(-latest).map(({ role, pieces }) => {
    const content = pieces.map(wordsOf).filter(Boolean).join("\n\n");
    return { role, content: role === "user" ? ownWords(content) : content };
  });
  return { id: chatIdOf(site, location), messages };
}

/** Whether the page says that its chat is temporary. */
export function saysTemporary(site: Site): boolean {
  return (
    /temporary|incognito/i.test(location.pathname + location.search.replace(/[^&]*=false/g, "")) ||
    find(site.temporary).length > 0
  );
}
