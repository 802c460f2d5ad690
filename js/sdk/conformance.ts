// kedge/conformance: what every store must do. It loads nothing, so it runs under any test runner in any runtime.
import type { Change, Store } from "./store.js";

/** Returns a store on the same data each time that it is called. The data starts empty. */
export type OpenStore = () => Store | Promise<Store>;

type Value = Uint8Array | undefined;

const bytes = (text: string): Uint8Array => new TextEncoder().encode(text);
const text = (value: Value): string | undefined => value && new TextDecoder().decode(value);
const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

const write = (store: Store, changes: Change[]): Promise<void> => store.exclusive(() => store.write(changes));
const read = (store: Store, names: string[]): Promise<Value[]> => store.exclusive(() => store.read(names));
const readText = async (store: Store, names: string[]): Promise<(string | undefined)[]> =>
  (await read(store, names)).map(text);

async function readOne(store: Store, name: string): Promise<Uint8Array> {
  const [value] = await read(store, [name]);
  if (value instanceof Uint8Array) return value;
  throw new Error(`Expected a Uint8Array under "${name}", got ${value === null ? "null" : typeof value}`);
}

function same(actual: unknown, expected: unknown): void {
  const show = (value: unknown): string =>
    JSON.stringify(value, (_, item: unknown) => (item === undefined ? "(undefined)" : item));
  if (show(actual) !== show(expected)) throw new Error(`Expected ${show(expected)}, got ${show(actual)}`);
}

/** The checks, by what they require. Each rejects if the store falls short, and each needs empty data of its own. */
export const conformance: Readonly<Record<string, (open: OpenStore) => Promise<void>>> = {
  async "reads back in the order asked, with gaps and repeats"(open) {
    const store = await open();
    same(await readText(store, ["a"]), [undefined]);
    await write(store, [
      ["a", bytes("one")],
      ["b", bytes("two")],
    ]);
    same(await readText(store, ["b", "none", "a", "b"]), ["two", undefined, "one", "two"]);
  },

  async "accepts an empty read and an empty write"(open) {
    const store = await open();
    await write(store, []);
    same(await read(store, []), []);
  },

  async "keeps an empty value apart from a missing one"(open) {
    const store = await open();
    await write(store, [["empty", new Uint8Array()]]);
    same((await readOne(store, "empty")).length, 0);
  },

  async "replaces, deletes and adds in one write"(open) {
    const store = await open();
    await write(store, [
      ["a", bytes("a long first value")],
      ["b", bytes("two")],
    ]);
    await write(store, [
      ["a", bytes("short")],
      ["b", null],
      ["c", bytes("new")],
      ["never", null],
    ]);
    same(await readText(store, ["a", "b", "c", "never"]), ["short", undefined, "new", undefined]);
  },

  async "lets the last change to a name win"(open) {
    const store = await open();
    await write(store, [
      ["a", bytes("1")],
      ["a", null],
      ["b", null],
      ["b", bytes("2")],
      ["b", bytes("3")],
    ]);
    same(await readText(store, ["a", "b"]), [undefined, "3"]);
  },

  async "keeps similar and extreme names apart"(open) {
    const store = await open();
    const names = ["-", "0", "00", "a", "a-", "a-0", "constructor", "z".repeat(63), "z".repeat(64)];
    await write(
      store,
      names.map((name) => [name, bytes(name)]),
    );
    same(await readText(store, names), names);
  },

  async "stores a view without the rest of its buffer"(open) {
    const store = await open();
    await write(store, [["view", bytes("before|inside|after").subarray(7, 13)]]);
    same(await readText(store, ["view"]), ["inside"]);
  },

  async "is unchanged when a reader overwrites what it read"(open) {
    const store = await open();
    await write(store, [["a", bytes("kept")]]);
    (await readOne(store, "a")).fill(0);
    same(await readText(store, ["a"]), ["kept"]);
  },

  async "holds a 48 MiB value, and a small one in its place"(open) {
    const store = await open();
    const words = new Uint32Array(12 * 2 ** 20);
    for (let i = 0; i < words.length; i += 1021) words[i] = i;
    await write(store, [["large", new Uint8Array(words.buffer)]]);
    const value = await readOne(store, "large");
    same(value.length, 48 * 2 ** 20);
    const view = new DataView(value.buffer, value.byteOffset);
    for (let i = 0; i < words.length; i += 1021) same(view.getUint32(i * 4, true), i);
    await write(store, [["large", bytes("small")]]);
    same(await readText(store, ["large"]), ["small"]);
  },

  async "writes and reads 300 records at once"(open) {
    const store = await open();
    const names = Array.from({ length: 300 }, (_, i) => `record-${i}`);
    await write(
      store,
      names.map((name) => [name, bytes(name)]),
    );
    same(await readText(store, names), names);
  },

  async "sees its own writes inside one exclusive"(open) {
    const store = await open();
    await store.exclusive(async () => {
      await store.write([["a", bytes("1")]]);
      await store.write([["b", bytes("2")]]);
      same((await store.read(["a", "b"])).map(text), ["1", "2"]);
    });
  },

  async "keeps its data across close, for itself and for another handle"(open) {
    const store = await open();
    await write(store, [["a", bytes("kept")]]);
    await store.close?.();
    await store.close?.();
    same(await readText(await open(), ["a"]), ["kept"]);
    same(await readText(store, ["a"]), ["kept"]);
  },

  async "clears everything and stays usable"(open) {
    const store = await open();
    await store.exclusive(() => store.clear());
    await write(store, [["a", bytes("old")]]);
    await store.exclusive(() => store.clear());
    await write(store, [["b", bytes("new")]]);
    same(await readText(await open(), ["a", "b"]), [undefined, "new"]);
  },

  async "lets one caller at a time into exclusive"(open) {
    const stores = [await open(), await open(), await open()] as const;
    const increment = (store: Store): Promise<void> =>
      store.exclusive(async () => {
        const count = Number(text((await store.read(["count"]))[0]) ?? 0);
        await pause(1);
        await store.write([["count", bytes(String(count + 1))]]);
      });
    await Promise.all(Array.from({ length: 6 }, () => stores.map(increment)).flat());
    same(await readText(stores[0], ["count"]), ["18"]);
  },

  async "keeps others out from one write to the next"(open) {
    const [store, other] = [await open(), await open()];
    let seen: Promise<unknown> | undefined;
    await store.exclusive(async () => {
      seen = readText(other, ["a"]);
      for (const value of ["first", "second", "last"]) {
        await pause(10);
        await store.write([["a", bytes(value)]]);
      }
    });
    same(await seen, ["last"]);
  },

  async "keeps a write although the work goes on to throw"(open) {
    const store = await open();
    const work = async (): Promise<void> => {
      await store.write([["a", bytes("acknowledged")]]);
      throw new Error("from the work");
    };
    await store.exclusive(work).catch(() => undefined);
    same(await readText(await open(), ["a"]), ["acknowledged"]);
  },

  async "passes on what the work returns or throws, and lets the next caller in"(open) {
    const store = await open();
    const thrown = new RangeError("from the work");
    same((await store.exclusive(() => Promise.reject(thrown)).catch((error) => error)) === thrown, true);
    same(await store.exclusive(async () => 7), 7);
  },

  async "has one device key, if any, until it is cleared"(open) {
    const [store, other] = [await open(), await open()];
    if (!store.deviceKey || !other.deviceKey) return;
    const [first, second] = await Promise.all([store.deviceKey(), other.deviceKey()]);
    same(first.length, 32);
    same([...second], [...first]);
    first.fill(0);
    same(String(await store.exclusive(async () => store.deviceKey?.())), String(second));
    await store.exclusive(() => store.clear());
    same(String(await other.deviceKey()) === String(second), false);
  },
};
