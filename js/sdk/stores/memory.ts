import type { Store } from "../store.js";
import { queue } from "./queue.js";

/** A store that lasts as long as the object does. It needs no passphrase or key. */
export function memoryStore(): Store {
  const records = new Map<string, Uint8Array>();
  let key: Uint8Array | undefined;
  return {
    // Copies, so that a reader may decrypt in place. A Buffer's `slice` would not copy.
    read: async (names) => names.map((name) => records.get(name)).map((bytes) => bytes && new Uint8Array(bytes)),
    async write(changes) {
      for (const [name, bytes] of changes) {
        if (bytes) records.set(name, bytes);
        else records.delete(name);
      }
    },
    async clear() {
      records.clear();
      key = undefined;
    },
    exclusive: queue(),
    deviceKey: async () => (key ??= crypto.getRandomValues(new Uint8Array(32))).slice(),
  };
}
