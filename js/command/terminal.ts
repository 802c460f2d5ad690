// What the command prints. Results go to standard output, and all else to standard error.

const PROGRESS_MS = process.stderr.isTTY ? 100 : 2000;
let progressAt = -Infinity;

/** One line in which nothing can move the cursor, set a colour or reverse the direction of the text. */
export function plain(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD")
    .trim();
}

/** JSON with those same characters escaped, some of which `JSON.stringify` leaves as they are. */
export function plainJson(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, escape);
}

function clearProgress(): void {
  if (!process.stderr.isTTY || progressAt === -Infinity) return;
  process.stderr.cursorTo(0);
  process.stderr.clearLine(1);
}

export function tell(text: string): void {
  clearProgress();
  progressAt = -Infinity;
  process.stderr.write(`${plain(text)}\n`);
}

/** Rewrites one line on a terminal. A pipe or log gets a line now and then. */
export function progress(text: string): void {
  if (performance.now() - progressAt < PROGRESS_MS) return;
  clearProgress();
  progressAt = performance.now();
  process.stderr.write(plain(text) + (process.stderr.isTTY ? "" : "\n"));
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
