import { memoryStore } from "kedge";

/** A store whose records a test can see and harm, and whose reads or writes it can make fail. */
export function openStore(records = new Map()) {
  const { exclusive, deviceKey } = memoryStore();
  const store = {
    records,
    reads: 0,
    failReads: undefined,
    failWrites: undefined,
    exclusive,
    deviceKey,
    async read(names) {
      if (store.failReads) throw store.failReads;
      store.reads += names.length;
      return names.map((name) => records.get(name)?.slice());
    },
    async write(changes) {
      if (store.failWrites) throw store.failWrites;
      for (const [name, bytes] of changes) {
        if (bytes) records.set(name, bytes);
        else records.delete(name);
      }
    },
    clear: async () => records.clear(),
  };
  return store;
}
