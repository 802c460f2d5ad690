// The vault, which lives in the extension's origin and is opened again whenever the service worker starts.
import { browser } from "@wxt-dev/browser";
import { type Memory, openMemory } from "kedge";
import type { Notice } from "../shared/messages.js";
import { settings, vaultOptions } from "../shared/settings.js";

let opening: Promise<Memory> | undefined;

async function open(): Promise<Memory> {
  const memory = await openMemory(vaultOptions(await settings()));
  // Nobody answers unless the side panel is open.
  memory.on(
    "change",
    () => void browser.runtime.sendMessage({ notice: "stored" } satisfies Notice).catch(() => undefined),
  );
  return memory;
}

export function vault(): Promise<Memory> {
  return (opening ??= open().catch((error: unknown) => {
    opening = undefined;
    throw error;
  }));
}

/** After the side panel has changed how the vault syncs. */
export async function reopen(): Promise<void> {
  const old = opening;
  opening = undefined;
  await (await old)?.close();
}

/** A sleeping service worker has no socket, so an alarm wakes it to sync. */
export async function syncIfPaired(): Promise<void> {
  if ((await settings()).syncUrl) await (await vault()).sync();
}
