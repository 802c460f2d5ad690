import { text } from "./arguments.js";
import type { Driver } from "./driver.js";
import type { Check, Pinned } from "./types.js";

/** Pins a rule for `where`: a thread, a scope, or neither. */
export async function pin(driver: Driver, where: object, rule: string, check: Check | undefined): Promise<Pinned> {
  const pattern = check?.pattern;
  const sent =
    pattern instanceof RegExp ? { ...check, pattern: { source: pattern.source, flags: pattern.flags } } : check;
  return driver.call("pin", { ...where, text: text(rule, "a rule"), check: sent });
}
