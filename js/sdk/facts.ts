// Facts on their way to and from the core.
import type { Fact, Relation } from "../../pkg/core/kedge.js";
import { invalid, json, oneOf, options as checked, scopes, text, time } from "./arguments.js";
import type { Driver } from "./driver.js";

const STATUSES = [
  "active",
  "review",
  "uncertain",
  "repeated",
  "replaced",
  "expired",
  "invalidated",
  "dismissed",
  "refused",
] as const;
export type FactStatus = (typeof STATUSES)[number];

export interface RememberOptions {
  /** Where it came from, such as a document's name. "stated" and "inferred" instead lower its confidence. */
  source?: string;
  /** A moment, or a number of milliseconds from now. */
  expires?: Date | number;
  /** It lasts this many milliseconds after the last turn that it bore on. */
  sliding?: number;
  /** Events that end it, fired with `memory.signal`. */
  invalidatedBy?: string | string[];
  /** Talk cannot change a locked fact. */
  locked?: boolean;
  /** Keeps the key's other values, which it would otherwise replace. */
  add?: boolean;
  scope?: string;
  relation?: Relation;
}

export interface FactsOptions {
  /** Without one, the facts of every scope are listed. `null` is the threads without a scope. */
  scope?: string | null;
  /** "active" by default. */
  status?: FactStatus | "all";
}

function duration(value: number, name: string): number {
  if (typeof value !== "number" || !(value >= 1 && value <= 8e15))
    throw invalid(`${name} must be a positive number of milliseconds`);
  return Math.round(value);
}

export function factId(id: string): string {
  return text(id, "a fact's id");
}

export function borrower(scope: string | null): string | null {
  return scope === null ? null : text(scope, "the scope to share with");
}

export async function remember(
  driver: Driver,
  key: string,
  value: string | number | boolean | object,
  given: RememberOptions | undefined,
): Promise<Fact> {
  if (value === undefined || value === null) throw invalid("a fact needs a value");
  const options = checked(given);
  const { expires, sliding } = options;
  return driver.call("remember", {
    ...options,
    key: text(key, "a fact's key"),
    value: typeof value === "string" ? value : json(value),
    expires:
      typeof expires === "number" ? driver.now() + duration(expires, "expires") : expires && time(expires, "expires"),
    sliding: sliding === undefined ? undefined : duration(sliding, "sliding"),
    invalidatedBy: [options.invalidatedBy ?? []].flat(),
  });
}

export async function list(driver: Driver, options: FactsOptions | undefined): Promise<Fact[]> {
  const { scope, status = "active" } = checked(options);
  oneOf(status, "status", [...STATUSES, "all"]);
  return driver.call("facts", { scope: scopes(scope), status: status === "all" ? null : status });
}
