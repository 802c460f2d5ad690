import type { Spoken } from "./messages.js";

/** FNV-1a of the start of some messages: enough to know them again, without keeping them. */
export function hashOf(...messages: (Spoken | undefined)[]): string {
  let hash = 0xcbf29ce484222325n;
  for (const character of JSON.stringify(messages.map((message) => message?.content.slice(0, 500)))) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(character.codePointAt(0) ?? 0)) * 0x100000001b3n);
  }
  return hash.toString(16);
}
