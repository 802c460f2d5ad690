// Refuses what is too large before it is copied. The core has the last word on a request's size.
import { KedgeError } from "./errors.js";

export const MAX_BYTES: number = 32 * 2 ** 20;
/** Only the latest of a history's images and files go out, so with them it may be larger. */
const MAX_HISTORY_BYTES = 256 * 2 ** 20;
const ATTACHMENT_KEYS: readonly string[] = ["data", "file_data", "image_url", "url"];

const tooLarge = (): KedgeError =>
  new KedgeError("too_large", "the request is larger than 32 MiB, or 256 MiB with the attachments of its history");

/** A string has at least a byte for each unit. */
export function sized(body: string): string {
  if (body.length > MAX_HISTORY_BYTES) throw tooLarge();
  return body;
}

function measure(value: unknown, key: string, units: { text: number; attachments: number }): void {
  if (typeof value === "string") units[ATTACHMENT_KEYS.includes(key) ? "attachments" : "text"] += value.length;
  else if (typeof value === "object" && value !== null)
    for (const [name, part] of Object.entries(value)) measure(part, name, units);
}

/** The same before there is any JSON, which for many long messages would fill the memory. They must hold no cycle. */
export function sizedMessages(messages: unknown[]): unknown[] {
  const units = { text: 0, attachments: 0 };
  measure(messages, "", units);
  if (units.text > MAX_BYTES || units.text + units.attachments > MAX_HISTORY_BYTES) throw tooLarge();
  return messages;
}

/** Whether `text` is over the limit in UTF-8, where a unit takes up to three bytes. */
export function isTooLong(text: string): boolean {
  if (text.length * 3 <= MAX_BYTES) return false;
  return text.length > MAX_BYTES || new TextEncoder().encodeInto(text, new Uint8Array(MAX_BYTES)).read < text.length;
}
