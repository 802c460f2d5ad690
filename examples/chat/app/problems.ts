// Any failure as one line in the user's language.
import type { Words } from "./words.js";

const MAX_CHARS = 300;

interface Thrown {
  /** The clients' errors have the HTTP status, and the body if it was JSON. */
  status?: number;
  error?: Thrown;
  code?: string;
  message?: string;
  cause?: unknown;
}

/** The provider's own error, without what the clients put around it. */
function innermost(thrown: Thrown): Thrown {
  return thrown.error && typeof thrown.error === "object" ? innermost(thrown.error) : thrown;
}

/** A gateway answers with a page, whose title says what went wrong. */
function oneLine(text: string): string {
  const isPage = /<(!doctype|html|head|body|title|h1)\b/i.test(text);
  const title = /<(?:title|h1)\b[^<>]*>([^<]*)/i.exec(text)?.[1] ?? "";
  const line = (isPage ? title : text).replace(/\s+/g, " ").trim();
  return line.length > MAX_CHARS ? `${line.slice(0, MAX_CHARS)}…` : line;
}

export function codeOf(thrown: unknown): string {
  return String(innermost(thrown ?? {}).code ?? "");
}

/** Whether the request or its answer never got through. The clients give `fetch`'s own error as the cause. */
function isNetworkFailure(thrown: unknown): boolean {
  if (thrown instanceof DOMException) return thrown.name === "TimeoutError";
  if (thrown instanceof TypeError) return /fetch|network|load failed/i.test(thrown.message);
  return thrown instanceof Error && isNetworkFailure(thrown.cause);
}

export function problemOf(words: Words, thrown: unknown): string {
  const known = words.errors[codeOf(thrown)];
  if (known) return known;
  if (isNetworkFailure(thrown)) return words.unreachable;
  const { status, error } = (thrown ?? {}) as Thrown;
  if (status || error) {
    const detail = oneLine(String(innermost(thrown as Thrown).message ?? "").replace(/^\d{3} (status code.*)?/, ""));
    return words.serverError(status, detail);
  }
  // The message is written for developers, in English.
  console.error(thrown);
  return words.unknownError;
}
