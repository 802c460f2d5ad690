// Shortens a long message for a list of search results.

/** About `length` characters of `text`: the stretch that holds the most words of `query`. */
export function excerpt(text: string, query: string, length: number): string {
  if (text.length <= length) return text;
  const segments = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(query.toLowerCase())];
  const words = new Set(segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment));
  let [start, best] = [0, 0];
  for (let at = 0; at < text.length; at += Math.ceil(length / 2)) {
    const stretch = text.slice(at, at + length).toLowerCase();
    // Longer words are rarer, so they count for more.
    const score = [...words].reduce((sum, word) => sum + (stretch.includes(word) ? word.length : 0), 0);
    if (score > best) [start, best] = [at, score];
  }
  // A cut may have split a surrogate pair, and providers refuse half of one.
  const kept = text.slice(start, start + length).replace(/\p{Surrogate}/gu, "");
  return `${start > 0 ? "…" : ""}${kept}${start + length < text.length ? "…" : ""}`;
}
