// Commands and replies on their way to and from the core, whose generated types say what they are.
import type * as Core from "../../pkg/core/kedge.js";

type KeysOf<T> = T extends unknown ? keyof T : never;
export type CommandName = KeysOf<Core.Command>;
export type ReplyTo<N extends CommandName> = Extract<Core.Reply, Record<N, unknown>>[N];
export type ArgumentOf<N extends CommandName> = Input<Extract<Core.Command, Record<N, unknown>>[N]>;

/** The core takes `undefined` wherever it takes `null`. */
export type Input<T> = T extends null
  ? null | undefined
  : T extends Uint8Array
    ? Uint8Array
    : T extends object
      ? { [K in keyof T]: Input<T[K]> }
      : T;

// A Rust string cannot hold half a surrogate pair, so each half travels as a stand-in. src/base/json.rs, which does
// the same inside JSON text, has the details.
const NEEDS_STAND_INS = /[\ud800-\udfff\u{10f800}-\u{10ffff}]/gu;
const STAND_IN = /[\u{10f800}-\u{10ffff}]/gu;
const SHIFT = 0x10f800 - 0xd800;
/** Deeper than any command, so that only a wrong argument, such as one with a cycle, is cut short. */
const MAX_DEPTH = 16;

function toStandIns(found: string): string {
  return String.fromCodePoint(...found.split("").map((half) => half.charCodeAt(0) + SHIFT));
}

function fromStandIn(found: string): string {
  return String.fromCharCode((found.codePointAt(0) ?? 0) - SHIFT);
}

function convert(value: unknown, text: (value: string) => string, depth = 0): unknown {
  if (typeof value === "string") return text(value);
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => convert(item, text, depth + 1));
  const fields = Object.entries(value as Record<string, unknown>).filter(([, field]) => field !== undefined);
  const [name, only] = fields.length === 1 ? (fields[0] ?? []) : [];
  if (name === "json" && typeof only === "string") return value;
  if (name === "$date" && typeof only === "number") return new Date(only);
  return Object.fromEntries(fields.map(([key, field]) => [text(key), convert(field, text, depth + 1)]));
}

export function toCore<T>(value: Input<T>): T {
  return convert(value, (text) => text.replace(NEEDS_STAND_INS, toStandIns)) as T;
}

export function fromCoreValue<T>(value: T): T {
  return convert(value, (text) => text.replace(STAND_IN, fromStandIn)) as T;
}
