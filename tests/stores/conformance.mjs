// What every store must do. It imports nothing, so that it runs in Node, in browsers and in workerd.
// Each check takes `open`, which returns a store on the same data each time; the data starts empty.

const bytes = (text) => new TextEncoder().encode(text);
const text = (value) => value && new TextDecoder().decode(value);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const write = (store, changes) => store.exclusive(() => store.write(changes));
const read = (store, names) => store.exclusive(() => store.read(names));
const readText = async (store, names) => (await read(store, names)).map(text);

function same(actual, expected) {
  const show = (value) => JSON.stringify(value, (_, item) => (item === undefined ? "(undefined)" : item));
  if (show(actual) !== show(expected)) throw new Error(`Expected ${show(expected)}, got ${show(actual)}`);
}

export const conformance = {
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
    const [value] = await read(store, ["empty"]);
    same([value instanceof Uint8Array, value.length], [true, 0]);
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
    (await read(store, ["a"]))[0].fill(0);
    same(await readText(store, ["a"]), ["kept"]);
  },

  async "holds a 48 MiB value, and a small one in its place"(open) {
    const store = await open();
    const words = new Uint32Array(12 * 2 ** 20);
    for (let i = 0; i < words.length; i += 1021) words[i] = i;
    await write(store, [["large", new Uint8Array(words.buffer)]]);
    const [value] = await read(store, ["large"]);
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
    const stores = [await open(), await open(), await open()];
    const increment = (store) =>
      store.exclusive(async () => {
        const count = Number(text((await store.read(["count"]))[0]) ?? 0);
        await pause(1);
        await store.write([["count", bytes(String(count + 1))]]);
      });
    await Promise.all(Array.from({ length: 18 }, (_, i) => increment(stores[i % 3])));
    same(await readText(stores[0], ["count"]), ["18"]);
  },

  async "passes on what the work returns or throws, and lets the next caller in"(open) {
    const store = await open();
    const thrown = new RangeError("from the work");
    same((await store.exclusive(() => Promise.reject(thrown)).catch((error) => error)) === thrown, true);
    same(await store.exclusive(async () => 7), 7);
  },

  async "has one device key, if any, until it is cleared"(open) {
    const [store, other] = [await open(), await open()];
    if (!store.deviceKey) return;
    const [first, second] = await Promise.all([store.deviceKey(), other.deviceKey()]);
    same(first.length, 32);
    same([...second], [...first]);
    first.fill(0);
    same([...(await store.exclusive(() => store.deviceKey()))], [...second]);
    await store.exclusive(() => store.clear());
    same(String(await other.deviceKey()) === String(second), false);
  },
};
