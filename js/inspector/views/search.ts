// Search: messages by recall, and threads, rules and facts by their words.
import type { Hit } from "../../sdk/index.js";
import type { Context } from "../context.js";
import { type Child, h } from "../dom.js";
import { clip, empty, heading, list, meta, section, tag, type Titles, titlesOf } from "../parts.js";
import { factRow } from "./facts.js";
import { ruleRow } from "./rules.js";
import { threadRow } from "./threads.js";

const RESULTS = 20;
const EXCERPT = 220;

export async function search(context: Context): Promise<Child> {
  const { memory, words } = context;
  const query = context.place.query?.trim() ?? "";
  const terms = query.toLowerCase().split(/\s+/);
  const [hits, threads, rules, facts] = await Promise.all([memory.recall(query, { limit: RESULTS }), memory.threads(), memory.rules(), memory.facts()]);
  const titles = titlesOf(threads);
  const matching = <T>(items: T[], textOf: (item: T) => string): T[] =>
    items.filter((item) => terms.every((term) => textOf(item).toLowerCase().includes(term))).slice(0, RESULTS);

  const found: [string, HTMLElement[]][] = [
    [words.views.facts, matching(facts, ({ key, value }) => `${key} ${value}`).map((fact) => factRow(context, titles, fact))],
    [words.views.rules, matching(rules, ({ text }) => text).map((rule) => ruleRow(context, titles, rule))],
    [words.views.threads, matching(threads, ({ title }) => title).map((thread) => threadRow(context, thread))],
    [words.messages, hits.map((hit) => hitRow(context, titles, hit, terms))],
  ];
  const count = found.reduce((sum, [, rows]) => sum + rows.length, 0);
  return [
    h("div", { role: "status" }, heading(words.results(count), "")),
    count > 0 ? found.map(([title, rows]) => section(title, list(rows))) : empty("search", words.noResults, words.noResultsNote),
  ];
}

/** The part of `text` around the first term found, with every term marked. */
function excerpt(text: string, terms: string[]): Child[] {
  const anyTerm = new RegExp(`(${terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  const first = text.search(anyTerm);
  const rest = first > EXCERPT / 2 ? `…${text.slice(first - EXCERPT / 4).replace(/^[\udc00-\udfff]/, "")}` : text;
  return clip(rest, EXCERPT).split(anyTerm).map((piece, at) => (at % 2 === 1 ? h("mark", {}, piece) : piece));
}

function hitRow(context: Context, titles: Titles, hit: Hit, terms: string[]): HTMLElement {
  const { words } = context;
  const open = (): void => context.go({ view: "threads", thread: hit.thread, message: hit.id, query: context.place.query });
  // Short English words such as "a" would be marked inside every other word.
  const marked = terms.filter((term) => terms.length === 1 || !/^[a-z]{1,3}$/.test(term));
  const text = h("button", { type: "button", class: "cover", dir: "auto", onclick: open }, excerpt(hit.text, marked.length > 0 ? marked : terms));
  const details = meta(words.roles[hit.role], clip(titles(hit.thread), 36), words.ago(hit.at), hit.outdated && tag(words.outdated, "warn"));
  return h("li", { class: "row opens", key: hit.id }, h("div", { class: "content" }, text, details));
}
