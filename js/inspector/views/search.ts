// Search: messages by recall, and threads, rules and facts by their words.
import type { Hit } from "../../sdk/index.js";
import type { Context } from "../context.js";
import { type Child, h } from "../dom.js";
import { clip, empty, heading, list, meta, section, tag, type Titles, titlesOf } from "../parts.js";
import { factRow } from "./facts.js";
import { ruleRow } from "./rules.js";
import { threadRow } from "./threads.js";

const RESULTS = 20;
/** Recall ranks by meaning too, so it always has more hits. Of those without a word of the query, few are worth showing. */
const RELATED = 3;
const EXCERPT = 220;

export async function search(context: Context): Promise<Child> {
  const { memory, words } = context;
  const query = context.place.query?.trim() ?? "";
  const terms = query.toLowerCase().split(/\s+/);
  const [hits, threads, rules, facts] = await Promise.all([
    memory.recall(query, { limit: RESULTS }),
    memory.threads(),
    memory.rules(),
    memory.facts(),
  ]);
  const [titles, anyTerm] = [titlesOf(threads), patternOf(terms)];
  const hitRows = (literal: boolean): HTMLElement[] =>
    hits.filter(({ text }) => anyTerm.test(text) === literal).map((hit) => hitRow(context, titles, hit, anyTerm));
  const matching = <T>(items: T[], textOf: (item: T) => string): T[] =>
    items.filter((item) => terms.every((term) => textOf(item).toLowerCase().includes(term))).slice(0, RESULTS);

  const found: [string, HTMLElement[]][] = [
    [
      words.views.facts,
      matching(facts, ({ key, value }) => `${key} ${value}`).map((fact) => factRow(context, titles, fact)),
    ],
    [words.views.rules, matching(rules, ({ text }) => text).map((rule) => ruleRow(context, titles, rule))],
    [words.views.threads, matching(threads, ({ title }) => title).map((thread) => threadRow(context, thread))],
    [words.messages, hitRows(true)],
  ];
  const count = found.reduce((sum, [, rows]) => sum + rows.length, 0);
  return [
    h(
      "div",
      { role: "status" },
      heading(count > 0 || hits.length === 0 ? words.results(count) : words.noExactMatch, ""),
    ),
    count > 0
      ? found.map(([title, rows]) => section(title, list(rows)))
      : hits.length === 0 && empty("search", words.noResults, words.noResultsNote),
    section(words.related, list(hitRows(false).slice(0, RELATED))),
  ];
}

/** Matches any of `terms`. A short English word must stand alone, or "a" would be found in every other word. */
function patternOf(terms: string[]): RegExp {
  const sources = terms.map((term) =>
    /^[a-z]{1,3}$/.test(term) ? `\\b${term}\\b` : term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
  );
  return new RegExp(`(${sources.join("|")})`, "i");
}

/** The part of `text` around the first term found, with every term marked. */
function excerpt(text: string, anyTerm: RegExp): Child[] {
  const first = text.search(anyTerm);
  const rest = first > EXCERPT / 2 ? `…${text.slice(first - EXCERPT / 4).replace(/^[\udc00-\udfff]/, "")}` : text;
  return clip(rest, EXCERPT)
    .split(anyTerm)
    .map((piece, at) => (at % 2 === 1 ? h("mark", {}, piece) : piece));
}

function hitRow(context: Context, titles: Titles, hit: Hit, anyTerm: RegExp): HTMLElement {
  const { words } = context;
  const open = (): void =>
    context.go({ view: "threads", thread: hit.thread, message: hit.id, query: context.place.query });
  const text = h("button", { type: "button", class: "cover", dir: "auto", onclick: open }, excerpt(hit.text, anyTerm));
  const details = meta(
    words.roles[hit.role],
    words.ago(hit.at),
    clip(titles(hit.thread), 24),
    hit.outdated && tag(words.outdated, "warn"),
  );
  return h("li", { class: "row opens", key: hit.id }, h("div", { class: "content" }, text, details));
}
