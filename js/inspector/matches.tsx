// Finds and marks the words of a search in stored text.
import type { ComponentChildren } from "preact";
import { clip } from "./parts.js";

/** A pattern for each word of `query`. An English word must start a word, or "art" would be found in "start". */
export function termsOf(query = ""): RegExp[] {
  // The longest is the most telling, and must win where one word starts another.
  const terms = (query.match(/\S+/g) ?? []).sort((one, other) => other.length - one.length);
  const escaped = terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return escaped.map((term) => new RegExp(/^[a-z]/i.test(term) ? `(?<![a-z])${term}` : term, "i"));
}

/** About `length` characters of `text`, around the longest term that it has, with every term marked. */
export function excerpt(text: string, terms: RegExp[], length: number): ComponentChildren {
  if (terms.length === 0) return clip(text, length);
  const found = terms.map((term) => text.search(term)).find((at) => at >= 0) ?? 0;
  const start = text.length > length && found > length / 2 ? found - Math.min(length / 4, 100) : 0;
  const rest = start > 0 ? `…${text.slice(start).replace(/^[\udc00-\udfff]/, "")}` : text;
  const anyTerm = new RegExp(`(${terms.map(({ source }) => source).join("|")})`, "i");
  return clip(rest, length)
    .split(anyTerm)
    .map((piece, at) => (at % 2 === 1 ? <mark>{piece}</mark> : piece));
}
