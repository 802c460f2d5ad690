// Facts on their way to and from the core.
import { invalid, json, oneOf, text, time } from "./arguments.js";
import type { Driver } from "./driver.js";

/** How a fact's key leads to its value in the graph. */
export type Relation = "maps_to" | "defines" | "cites";

const STATUSES = [
  "active",
  "review",
  "repeated",
  "replaced",
  "expired",
  "invalidated",
  "dismissed",
  "refused",
] as const;
export type FactStatus = (typeof STATUSES)[number];

export interface Fact {
  id: string;
  /** For a preference, the thing; for a definition, the term. */
  key: string;
  /** For a preference, the user's sentence. */
  value: string;
  /** 0.95 entered by the app or by hand, 0.85 stated, 0.6 inferred. */
  confidence: number;
  kind: "attribute" | "preference" | "definition" | "note";
  origin: "entered" | "stated" | "inferred";
  status: FactStatus;
  relation: Relation;
  at: Date;
  locked: boolean;
  /** The message that taught it, and that message's thread. */
  message?: string;
  thread?: string;
  source?: string;
  scope?: string;
  /** The other scopes that are given it. `null` is that of threads without a scope. */
  sharedWith: (string | null)[];
  /** When it runs out, unless use renews it first. */
  expires?: Date;
  invalidatedBy: string[];
}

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
  scope?: string;
  relation?: Relation;
}

export interface FactsOptions {
  /** Without one, the facts of every scope are listed. */
  scope?: string;
  /** "active" by default. */
  status?: FactStatus | "all";
}

export interface Edge {
  fact: string;
  from: string;
  relation: Relation;
  to: string;
}

type Sent = Omit<Fact, "at" | "expires"> & { at: number; expires?: number };

function fact({ at, expires, ...rest }: Sent): Fact {
  return { ...rest, at: new Date(at), ...(expires === undefined ? {} : { expires: new Date(expires) }) };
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
  options: RememberOptions,
): Promise<Fact> {
  if (value === undefined || value === null) throw invalid("a fact needs a value");
  const { expires, sliding } = options;
  return change(driver, "remember", {
    ...options,
    key: text(key, "a fact's key"),
    value: typeof value === "string" ? value : json(value),
    expires:
      typeof expires === "number" ? driver.now() + duration(expires, "expires") : expires && time(expires, "expires"),
    sliding: sliding === undefined ? undefined : duration(sliding, "sliding"),
    invalidatedBy: [options.invalidatedBy ?? []].flat(),
  });
}

/** Makes a call that returns the fact that it changed. */
export async function change(driver: Driver, method: string, args: object): Promise<Fact> {
  return fact(await driver.call<Sent>(method, args));
}

export async function list(driver: Driver, { scope, status = "active" }: FactsOptions): Promise<Fact[]> {
  oneOf(status, "status", [...STATUSES, "all"]);
  return (await driver.call<Sent[]>("facts", [scope, status === "all" ? null : status])).map(fact);
}

export async function history(driver: Driver, id: string): Promise<Fact[]> {
  return (await driver.call<Sent[]>("factHistory", factId(id))).map(fact);
}
