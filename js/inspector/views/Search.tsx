// Search: messages by recall, and threads, rules and facts by their words.
import type { ComponentChildren, VNode } from "preact";
import type { Hit } from "../../sdk/index.js";
import { useInspector, useVault } from "../context.js";
import { clip, Empty, Heading, List, Tag } from "../parts.js";
import { type Titles, titlesOf } from "../titles.js";
import { FactRow } from "./Facts.js";
import { RuleRow } from "./Rules.js";
import { OpenRow, ThreadRow } from "./Threads.js";

const RESULTS = 20;
/** Recall ranks by meaning too, so it always has more hits. Of those without a word of the query, few are worth showing. */
const RELATED = 3;
const EXCERPT = 220;

export function Search(): VNode | null {
  const { words, place } = useInspector();
  const typed = place.query?.trim() ?? "";
  const found = useVault((memory) =>
    Promise.all([typed, memory.recall(typed, { limit: RESULTS }), memory.threads(), memory.rules(), memory.facts()]),
  );
  if (!found) return null;
  const [query, hits, threads, rules, facts] = found;
  const terms = query.toLowerCase().split(/\s+/);
  const [titles, anyTerm] = [titlesOf(words, threads), patternOf(terms)];
  const matches = (text: string): boolean => terms.every((term) => text.toLowerCase().includes(term));
  const hitRow = (hit: Hit): VNode => <HitRow key={hit.id} hit={hit} titles={titles} anyTerm={anyTerm} />;
  const groups = Object.entries({
    [words.views.facts]: facts
      .filter(({ key, value }) => matches(`${key} ${value}`))
      .map((fact) => <FactRow key={fact.id} fact={fact} titles={titles} />),
    [words.views.rules]: rules
      .filter(({ text }) => matches(text))
      .map((rule) => <RuleRow key={rule.id} rule={rule} titles={titles} />),
    [words.views.threads]: threads
      .filter(({ title }) => matches(title))
      .map((thread) => <ThreadRow key={thread.id} thread={thread} />),
    [words.messages]: hits.filter(({ text }) => anyTerm.test(text)).map(hitRow),
  });
  const count = groups.reduce((sum, [, rows]) => sum + rows.length, 0);
  const related = hits.filter(({ text }) => !anyTerm.test(text)).slice(0, RELATED);
  return (
    <>
      <div role="status">
        <Heading title={count > 0 || hits.length === 0 ? words.results(count) : words.noExactMatch} />
      </div>
      {groups.map(([title, rows]) => (
        <List title={title} rows={rows} />
      ))}
      {count + hits.length === 0 && <Empty icon="search" title={words.noResults} note={words.noResultsNote} />}
      <List title={words.related} rows={related.map(hitRow)} />
    </>
  );
}

/** Matches any of `terms`. A short English word must stand alone, or "a" would be found in every other word. */
function patternOf(terms: string[]): RegExp {
  const sources = terms.map((term) =>
    /^[a-z]{1,3}$/.test(term) ? `\\b${term}\\b` : term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
  );
  return new RegExp(`(${sources.join("|")})`, "i");
}

/** The part of `text` around the first term found, with every term marked. */
function excerpt(text: string, anyTerm: RegExp): ComponentChildren {
  const first = text.search(anyTerm);
  const rest = first > EXCERPT / 2 ? `…${text.slice(first - EXCERPT / 4).replace(/^[\udc00-\udfff]/, "")}` : text;
  return clip(rest, EXCERPT)
    .split(anyTerm)
    .map((piece, at) => (at % 2 === 1 ? <mark>{piece}</mark> : piece));
}

function HitRow({ hit, titles, anyTerm }: { hit: Hit; titles: Titles; anyTerm: RegExp }): VNode {
  const { words } = useInspector();
  const outdated = hit.outdated && <Tag label={words.outdated} tone="warn" />;
  const details = [words.roles[hit.role], words.ago(hit.at), clip(titles(hit.thread), 24), outdated];
  return <OpenRow thread={hit.thread} message={hit.id} text={excerpt(hit.text, anyTerm)} details={details} />;
}
