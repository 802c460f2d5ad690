// A thread's requests repeat each other, so only what differs crosses into WebAssembly and back.
import { KedgeError } from "./errors.js";

/** Deeper than the core allows, so that it is the core that names the limit; shallow enough for the stack. */
const MAX_DEPTH = 200;

type Fields = Record<string, unknown>;

/** A copy of JSON data that shares its strings, which makes comparing with it later nearly free. */
function copy(value: unknown, depth = 0): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH) throw new KedgeError("too_large", "JSON is nested more than 128 deep, or holds a cycle");
  if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
  if ("toJSON" in value && typeof value.toJSON === "function")
    return copy((value.toJSON as () => unknown)(), depth + 1);
  const fields: Fields = { ...value };
  for (const key in fields) if (typeof fields[key] === "object") fields[key] = copy(fields[key], depth + 1);
  return fields;
}

function same(kept: unknown, value: unknown): boolean {
  if (kept === value) return true;
  if (typeof kept !== "object" || typeof value !== "object" || kept === null || value === null) return false;
  if (Array.isArray(kept)) {
    return Array.isArray(value) && kept.length === value.length && kept.every((item, at) => same(item, value[at]));
  }
  let keys = 0;
  for (const key in kept) {
    if (!same((kept as Fields)[key], (value as Fields)[key])) return false;
    keys++;
  }
  return keys === Object.keys(value).length && !Array.isArray(value);
}

/** An entry of a prepared list: the place of one of the app's messages, or a message of Kedge's making. */
export type OutItem = number | Fields;

/** One request's messages as they were when it was made, and the list that was prepared from them. */
export class Exchange {
  static #calls = 0;
  readonly call: number = ++Exchange.#calls;
  readonly base: number;
  /** How many messages at the start are those of the exchange before. */
  readonly reused: number;
  readonly messages: readonly unknown[];
  #items: readonly OutItem[];

  constructor(list: readonly unknown[], before?: Exchange) {
    const kept = before?.messages ?? [];
    let reused = 0;
    while (reused < kept.length && reused < list.length && same(kept[reused], list[reused])) reused++;
    this.base = before?.call ?? 0;
    this.reused = reused;
    this.messages = kept.slice(0, reused).concat(list.slice(reused).map((message) => copy(message)));
    this.#items = before ? before.#items : [];
  }

  /** The prepared list, from the core's answer and the app's own list. */
  finish(keep: number, items: readonly OutItem[], list: readonly unknown[]): unknown[] {
    this.#items = this.#items.slice(0, keep).concat(items);
    return this.#items.map((item) => (typeof item === "number" ? list[item] : copy(item)));
  }
}

const THREADS_KEPT = 8;

/** The latest exchange of each thread that was used lately. */
export class Exchanges {
  readonly #latest = new Map<string, Exchange>();

  get(thread: string): Exchange | undefined {
    return this.#latest.get(thread);
  }

  set(thread: string, exchange: Exchange): void {
    this.#latest.delete(thread);
    this.#latest.set(thread, exchange);
    if (this.#latest.size > THREADS_KEPT) this.#latest.delete(this.#latest.keys().next().value as string);
  }
}
