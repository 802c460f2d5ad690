// Changing a vault's key on one device, and the name that a vault keeps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore, openMemory } from "kedge";
import { Chat, filler, memoryFor, textOf, user } from "../support/chat.mjs";
import { openStore } from "../support/open-store.mjs";

const key = new Uint8Array(32).fill(9);
const PLAIN_NAMES = ["head", "keyring", "keyring-copy"];
const texts = async (memory, thread) => (await memory.thread(thread).messages()).map(textOf);

test("rotateKey ends the recovery code and keeps the passphrase, even one that it was not given", async (t) => {
  const store = memoryStore();
  const made = await memoryFor(t, { store, passphrase: "kept" });
  await made.thread("a").add([user("Before")]);
  const old = await made.recoveryCode();
  const { recoveryCode } = await (await memoryFor(t, { store, recoveryCode: old })).rotateKey();
  await assert.rejects(openMemory({ store, recoveryCode: old }), { code: "wrong_key" });
  for (const secret of [{ recoveryCode }, { passphrase: "kept" }]) {
    const memory = await memoryFor(t, { store, ...secret });
    assert.deepEqual([await texts(memory, "a"), await memory.recoveryCode()], [["Before"], recoveryCode]);
  }
});

test("after a new passphrase, nothing is left under the old key, and the old keyring opens nothing", async (t) => {
  const store = openStore();
  const memory = await openMemory({ store, passphrase: "old" });
  const chat = new Chat(memory.thread("a"));
  await chat.turn("I live in Ghent. From now on, be brief.");
  for (let turn = 0; turn < 20; turn++) await chat.turn(filler(turn, 30));
  await memory.recall("Ghent");
  await memory.threads();
  await memory.close();
  const before = new Map(store.records);

  const again = await memoryFor(t, { store, passphrase: "old" });
  await again.changePassphrase("new");
  const kept = [...before.keys()].filter((name) => store.records.get(name));
  assert.deepEqual(kept.sort(), PLAIN_NAMES);
  await again.thread("b").add([user("Afterwards")]);
  assert.ok((await again.audit()).length > 20);

  const keyrings = PLAIN_NAMES.slice(1).map((name) => [name, before.get(name)]);
  const stolen = await memoryFor(t, { store: openStore(new Map([...store.records, ...keyrings])), passphrase: "old" });
  stolen.on("error", () => undefined);
  assert.deepEqual(await stolen.threads(), []);
});

test("another tab carries on through a change of passphrase, with its private thread", async (t) => {
  const store = memoryStore();
  const [one, other] = [await memoryFor(t, { store, key }), await memoryFor(t, { store, key })];
  const secret = other.thread("p", { private: true });
  await secret.add([user("Only in memory")]);
  await one.rotateKey({ key: new Uint8Array(32).fill(1) });
  const { recoveryCode } = await one.changePassphrase("new");
  await other.thread("a").add([user("From the other tab")]);
  assert.deepEqual([await texts(one, "a"), await other.recoveryCode()], [["From the other tab"], recoveryCode]);
  assert.equal((await secret.messages()).length, 1);
  await assert.rejects(openMemory({ store, key }), { code: "wrong_key" });
});

test("a rotation that cannot be stored changes nothing", async (t) => {
  const store = openStore();
  const memory = await memoryFor(t, { store, key });
  await memory.thread("a").add([user("Kept")]);
  const recoveryCode = await memory.recoveryCode();
  store.failWrites = new DOMException("No room", "QuotaExceededError");
  await assert.rejects(memory.rotateKey(), { code: "store_full" });
  assert.deepEqual(await texts(await memoryFor(t, { store, recoveryCode }), "a"), ["Kept"], "a full store still opens");
  store.failWrites = undefined;
  assert.deepEqual([await texts(memory, "a"), await memory.recoveryCode()], [["Kept"], recoveryCode]);
});

test("a vault keeps the first name that it is opened under, and refuses another", async (t) => {
  const store = openStore();
  await (await memoryFor(t, { store })).thread("a").add([user("Made with no name")]);
  const named = await memoryFor(t, { store, name: "rosalind" });
  const before = new Map(store.records);
  await assert.rejects(openMemory({ store, name: "tomasz" }), { code: "wrong_user", message: /`name`/ });
  await assert.rejects(openMemory({ store, name: "tomasz", passphrase: "his" }), { code: "wrong_user" });
  assert.deepEqual(store.records, before);
  assert.deepEqual(await texts(await memoryFor(t, { store }), "a"), ["Made with no name"]);
  assert.doesNotMatch(Buffer.concat([...store.records.values()].filter(Boolean)).toString("latin1"), /rosalind/);

  await named.rotateKey({ key });
  await assert.rejects(openMemory({ store, key, name: "tomasz" }), { code: "wrong_user" });
  await named.clear();
  await assert.rejects(openMemory({ store, key, name: "tomasz" }), { code: "wrong_user" });
});
