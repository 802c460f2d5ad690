// What the tests of both SQL stores use.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { openMemory } from "kedge";

export const write = (store, changes) =>
  store.write(Object.entries(changes).map(([name, text]) => [name, text && Buffer.from(text)]));
export const read = async (store, ...names) =>
  (await store.read(names)).map((bytes) => bytes && String(Buffer.from(bytes)));

/** A user's vault, under a key of their own. */
export const openVault = (store, user) =>
  openMemory({ name: user, store, key: createHash("sha256").update(user).digest() });

export async function turn(memory, text) {
  const thread = memory.thread("chat", { format: "anthropic", history: "stored" });
  const request = { model: "claude-sonnet-5-6", max_tokens: 100, messages: [{ role: "user", content: text }] };
  const { trace } = await thread.prepare(request);
  await thread.record({ content: `Noted: ${text}` }, { trace });
}

export const texts = async (memory) => (await memory.thread("chat").entries()).map(({ text }) => text);

/** Checks that quotes and the like in a name are kept as text, and that names which would blur are refused. */
export async function checkNames(open) {
  const vaults = [
    "o'brien",
    "o''brien",
    'say "hi"; --',
    "back\\",
    "$1 ? %",
    "Ann",
    "ann",
    "ann ",
    "é",
    "e\u0301",
    "李🙂",
  ];
  const tables = ['the "odd" table; --', "it's.here", "记录"];
  const pairs = tables.flatMap((table) => vaults.map((vault) => [vault, table]));
  for (const [vault, table] of pairs) await write(open(vault, { table }), { a: vault + table });
  await open("ann", { table: "记录" }).clear();
  for (const [vault, table] of pairs) {
    const expected = vault === "ann" && table === "记录" ? undefined : vault + table;
    assert.deepEqual(await read(open(vault, { table }), "a"), [expected]);
  }
  for (const vault of [undefined, 7, "", "a\0b", "\ud800", "李".repeat(171)]) {
    assert.throws(() => open(vault), { code: "invalid_argument", message: /vault's name/ });
  }
  assert.throws(() => open("ann", { table: "t".repeat(64) }), { code: "invalid_argument", message: /table.*63 bytes/ });
}
