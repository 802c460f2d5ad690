import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { fileStore } from "kedge/node";
import { scratchFolder } from "../support/scratch.mjs";
import { conformance } from "kedge/conformance";
import { killAfter } from "./kill.mjs";

const CHILD = fileURLToPath(new URL("file-child.mjs", import.meta.url));
const exec = promisify(execFile);
const write = (store, changes) =>
  store.write(Object.entries(changes).map(([name, text]) => [name, text && Buffer.from(text)]));
const read = async (store, ...names) => (await store.read(names)).map((bytes) => bytes && String(Buffer.from(bytes)));
const files = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

for (const [name, check] of Object.entries(conformance)) {
  test(`fileStore ${name}`, () => {
    const directory = join(scratchFolder(), "not", "yet 存在");
    return check(() => fileStore(directory));
  });
}

test("a killed writer loses no acknowledged write, half-writes nothing and frees the lock", async () => {
  const directory = scratchFolder();
  const numbers = async (...names) => (await read(fileStore(directory), ...names)).map((text) => text && Number(text));
  for (let ms = 0; ms < 15; ms++) {
    const acknowledged = await killAfter(ms, [CHILD, "forever", directory]);
    const [head] = await numbers("head");
    assert.ok(head === acknowledged || head === acknowledged + 1, `${acknowledged} was acknowledged, found ${head}`);
    const rest = await numbers("body", `only-${head - 1}`, `only-${head}`, `only-${head + 1}`);
    assert.deepEqual(rest, [head, undefined, head, undefined]);
  }
});

test("a write that was committed but not yet in place is finished by the next reader", async () => {
  const directory = scratchFolder();
  await write(fileStore(directory), { a: "old", b: "old" });
  mkdirSync(join(directory, "kedge-committed"));
  writeFileSync(join(directory, "kedge-committed/a.bin"), "new");
  writeFileSync(join(directory, "kedge-committed/b.deleted"), "");
  assert.deepEqual(await read(fileStore(directory), "a", "b"), ["new", undefined]);
});

test("three processes lose none of each other's writes", async () => {
  const directory = scratchFolder();
  const runs = await Promise.all([1, 2, 3].map(() => exec(process.execPath, [CHILD, "forty", directory])));
  const generations = runs.flatMap(({ stdout }) => stdout.trim().split("\n").map(Number));
  assert.deepEqual(
    generations.sort((a, b) => a - b),
    Array.from({ length: 120 }, (_, i) => i + 1),
  );
});

test("a lock left by another machine is taken over once its heartbeat has stopped", async (t) => {
  const directory = scratchFolder();
  mkdirSync(join(directory, "kedge-lock/000000000001.elsewhere.1.x"), { recursive: true });
  let clock = 0;
  t.mock.method(performance, "now", () => (clock += 1000));
  await write(fileStore(directory), { a: "written" });
  assert.ok(clock > 15_000);
  assert.deepEqual(readdirSync(join(directory, "kedge-lock")), []);
});

test("a holder that has lost the lock cannot write", async () => {
  const directory = scratchFolder();
  const store = fileStore(directory);
  await store.exclusive(async () => {
    const line = join(directory, "kedge-lock");
    rmSync(join(line, readdirSync(line)[0]), { recursive: true });
    await assert.rejects(write(store, { a: "stale" }), { code: "store_failed", message: /lock was lost/ });
  });
  assert.deepEqual(await read(store, "a"), [undefined]);
});

test("replaced, deleted and cleared bytes are in no file, and other files are left alone", async () => {
  const directory = scratchFolder();
  const store = fileStore(directory);
  const contents = () =>
    files(directory)
      .map((path) => readFileSync(path, "utf8"))
      .sort();
  await write(store, { a: "first secret", b: "second secret" });
  await write(store, { a: "new", b: null });
  assert.deepEqual(contents(), ["new"]);
  assert.equal(statSync(files(directory)[0]).mode & 0o077, 0);
  writeFileSync(join(directory, "notes.txt"), "the user's own");
  await store.clear();
  assert.deepEqual(contents(), ["the user's own"]);
});

test("a write with no room is store_full and changes nothing", async () => {
  const directory = scratchFolder();
  await write(fileStore(directory), { a: "old" });
  const limited = ["-c", 'ulimit -f 64; exec "$@"', "sh", process.execPath, CHILD, "overfill", directory];
  assert.equal((await exec("sh", limited)).stdout, "store_full\n");
  assert.deepEqual(await read(fileStore(directory), "a", "b"), ["old", undefined]);
});

test("a bad path or record name is refused by name", async () => {
  const file = join(scratchFolder(), "file");
  writeFileSync(file, "");
  assert.throws(() => fileStore(), { code: "invalid_argument" });
  await assert.rejects(read(fileStore(file), "a"), { name: "KedgeError", code: "store_failed", message: /ENOTDIR/ });
  const store = fileStore(scratchFolder());
  await assert.rejects(write(store, { a: "x", "../b": "x" }), { code: "store_failed", message: /record's name/ });
  assert.deepEqual(await read(store, "a"), [undefined]);
});
