// Facts on their way to and from the core.
import { text, time } from "./arguments.js";
import type { Driver } from "./driver.js";

export interface Fact {
  id: string;
  key: string;
  value: string;
  confidence: number;
}

export interface RememberOptions {
  source?: string;
  expires?: Date;
  invalidatedBy?: string | string[];
  /** Talk cannot change a locked fact. */
  locked?: boolean;
  scope?: string;
}

export async function remember(driver: Driver, key: string, value: string, options: RememberOptions): Promise<{ id: string }> {
  const expires = options.expires && time(options.expires, "expires");
  const invalidatedBy = [options.invalidatedBy ?? []].flat();
  return driver.call("remember", { ...options, key: text(key, "a fact's key"), value, expires, invalidatedBy });
}
