// The calls that need no vault.
import * as check from "./arguments.js";
import { fromCore } from "./errors.js";
import { type CoreModule, loadCore, loadOpenai } from "./modules.js";
import { useStrict, useTable } from "./resources.js";
import type { RedactOptions } from "./types.js";
import { offsetIn } from "./zone.js";

export interface Redacted {
  text: string;
  /** Offsets into the text that was given, as JavaScript counts them. */
  spans: { kind: string; start: number; end: number }[];
}

async function withCore<T>(work: (core: CoreModule) => T): Promise<T> {
  const core = await loadCore();
  try {
    return work(core);
  } catch (cause) {
    throw fromCore(cause);
  }
}

/** Exact for OpenAI's models, an estimate for Claude, and an estimate that errs high for any other. */
export async function countTokens(text: string, options?: { model?: string }): Promise<number> {
  const { model = "" } = check.options(options);
  check.text(text, "the text");
  const cl100k = await withCore((core) => core.usesCl100k(check.text(model, "model")));
  if (cl100k === undefined) return withCore((core) => core.estimateTokens(text, model));
  // Not through the core, which would convert the text twice more.
  return (await loadOpenai()).count(text, cl100k);
}

/** The indexes of the messages that open a new topic. The verdict on a message uses no later one. */
export async function topicShifts(
  messages: readonly ({ role: string; content: unknown } | string)[],
): Promise<number[]> {
  await useTable();
  return withCore((core) => Array.from(core.topicShifts(check.json(messages))));
}

/** The first date or span of time that the text names. `end` is excluded. */
export function timeRange(
  text: string,
  options?: { now?: Date | (() => Date); timeZone?: string },
): Promise<{ start: Date; end: Date } | undefined> {
  return withCore((core) => {
    const { now = new Date(), timeZone } = check.options(options);
    const at = check.time(typeof now === "function" ? now() : now, "now");
    const [start, end] = core.timeRange(check.text(text, "the text"), at, offsetIn(timeZone));
    return start === undefined || end === undefined ? undefined : { start: new Date(start), end: new Date(end) };
  });
}

/** Masks secrets or, with `level: "strict"`, personal data too. */
export async function redact(text: string, options: RedactOptions = {}): Promise<Redacted> {
  const { redact: level, patterns } = check.masking(options);
  if (level === "strict") await useStrict();
  const redacted = await withCore(
    (core) => core.redact(check.text(text, "the text"), check.json([level, patterns])) as Redacted,
  );
  return redacted.spans.length > 0 ? redacted : { text, spans: [] };
}
