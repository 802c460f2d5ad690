// The user's choices, in the extension's own storage. They hold nothing from a chat.
import { browser } from "@wxt-dev/browser";
import type { MemoryOptions } from "kedge";
import { BUILT_IN, type Site } from "./sites.js";

export interface Settings {
  /** The origins on which memory is on. */
  enabled: string[];
  /** Sites that the user pointed out. They take the place of a built-in site of the same origin. */
  added: Site[];
  /** The origins on which Enter was seen to start a new line. */
  enterIsNewLine: string[];
  paused: boolean;
  /** The vault remembers this too, but the alarm need not open the vault to learn that sync is off. */
  syncUrl: string;
}

export async function settings(): Promise<Settings> {
  const defaults: Settings = { enabled: [], added: [], enterIsNewLine: [], paused: false, syncUrl: "" };
  return (await browser.storage.local.get({ ...defaults })) as unknown as Settings;
}

export function change(changes: Partial<Settings>): Promise<void> {
  return browser.storage.local.set(changes);
}

export function siteAt(origin: string, { added }: Settings): Site | undefined {
  return [...added, ...BUILT_IN].find((site) => site.origin === origin);
}

/** How the background script and the side panel each open the one vault. */
export function vaultOptions({ syncUrl: url }: Settings): MemoryOptions {
  return { name: "extension", ...(url && { sync: { url } }) };
}
