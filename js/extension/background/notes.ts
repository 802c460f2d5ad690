// Two short lists of hashes: the headers of the blocks added on this device, and the turns made during a pause.
import { browser } from "@wxt-dev/browser";

type List = "headers" | "offRecord";
const KEPT = 5000;

async function read(list: List): Promise<string[]> {
  return ((await browser.storage.local.get(list))[list] as string[] | undefined) ?? [];
}

export function noted(list: List): Promise<ReadonlySet<string>> {
  return navigator.locks.request(list, async () => new Set(await read(list)));
}

export function note(list: List, items: readonly string[]): Promise<void> {
  return navigator.locks.request(list, async () => {
    await browser.storage.local.set({ [list]: [...new Set([...(await read(list)), ...items])].slice(-KEPT) });
  });
}
