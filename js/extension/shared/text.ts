// Comparing a message as it was typed with the same message as a site shows it.

/** A block of Kedge's. A site may fold its end away, and then it runs to the end of the message. */
const BLOCK = /\s*\[Kedge [a-z]+ [0-9a-f]{8}\][^]*?(?:\[\/Kedge\]|$)/g;
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{sc=Latin}\p{N}]+|\p{L}+/gu;
/** A site may put this many words of its own around a message, such as a name and a time. */
const LABEL_WORDS = 6;
/** This many words in the same order are no coincidence. */
const TELLING_WORDS = 12;

/** Kedge's blocks, wherever they stand in a message. */
export const blocksIn = (text: string): string[] => (text.match(BLOCK) ?? []).map((block) => block.trim());

export const ownWords = (text: string): string => text.replace(BLOCK, "").trim();

export const wordsIn = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

/** Whether two texts differ only in their punctuation and layout. */
export function isSame(a: string, b: string): boolean {
  return wordsIn(a).join("") === wordsIn(b).join("");
}

/** Whether one text can be the other as a site shows it: rendered as Markdown, folded, or with a label. */
export function isAlike(a: string, b: string): boolean {
  if (isSame(a, b)) return true;
  const [fewer = [], more = []] = [wordsIn(a), wordsIn(b)].sort((x, y) => x.length - y.length);
  const found = more.reduce((count, word) => count + Number(word === fewer[count]), 0);
  const isEnough = found >= TELLING_WORDS || more.length - found <= Math.max(LABEL_WORDS, found);
  return found > 0 && found === fewer.length && isEnough;
}
