// Refuses what is too large before it is copied. The core has the last word on a request's size.
import { KedgeError } from "./errors.js";

export const MAX_BYTES: number = 32 * 2 ** 20;

const tooLarge = (): KedgeError => new KedgeError("too_large", "the request is larger than 32 MiB");

/** A string has at least a byte for each unit. */
export function sized(body: string): string {
  if (body.length > MAX_BYTES) throw tooLarge();
  return body;
}

function unitsIn(value: unknown): number {
  if (typeof value === "string") return value.length;
  let units = 0;
  if (typeof value === "object" && value !== null) for (const part of Object.values(value)) units += unitsIn(part);
  return units;
}

/** The same before there is any JSON, which for many long messages would fill the memory. They must hold no cycle. */
export function sizedMessages(messages: unknown[]): unknown[] {
  if (unitsIn(messages) > MAX_BYTES) throw tooLarge();
  return messages;
}

/** Whether `text` is over the limit in UTF-8, where a unit takes up to three bytes. */
export function isTooLong(text: string): boolean {
  if (text.length * 3 <= MAX_BYTES) return false;
  return text.length > MAX_BYTES || new TextEncoder().encodeInto(text, new Uint8Array(MAX_BYTES)).read < text.length;
}
