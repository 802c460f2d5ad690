// Rules on their way to and from the core. A check crosses as JSON, since it may hold a RegExp.
import type { ListedRule, Pinned, ThreadName } from "../../pkg/core/kedge.js";
import { json, options, scopes, text } from "./arguments.js";
import type { Driver } from "./driver.js";

export interface Check {
  forbid?: string[];
  require?: string[];
  pattern?: string | RegExp;
  endsWith?: string;
  maxWords?: number;
  format?: "json" | "table" | "bullets" | "numbered";
  /** The least cosine, between 0 and 1, of the answer with the rule's own text, such as a role. */
  similarity?: number;
}

export interface PinOptions {
  check?: Check;
  /** The id of a rule that this one takes the place of. Rolling the call back brings that one back. */
  replaces?: string;
}

export interface Rule extends Omit<ListedRule, "check"> {
  check?: Check;
}

/** Pins a rule for a thread, a scope, or neither. */
export async function pin(
  driver: Driver,
  thread: ThreadName | undefined,
  rule: string,
  given: (PinOptions & { scope?: string | null }) | undefined,
): Promise<Pinned> {
  const { check, replaces, scope } = options(given);
  const pattern = check?.pattern;
  const sent =
    pattern instanceof RegExp ? { ...check, pattern: { source: pattern.source, flags: pattern.flags } } : check;
  return driver.call("pin", {
    thread,
    scope: scopes(scope),
    replaces,
    text: text(rule, "a rule"),
    check: { json: json(sent) },
  });
}

export async function list(driver: Driver): Promise<Rule[]> {
  const rules = await driver.call("rules", null);
  return rules.map(({ check, ...rule }) => (check ? { ...rule, check: JSON.parse(check.json) as Check } : rule));
}
