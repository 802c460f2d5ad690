import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore, openMemory } from "kedge";
import { assistant, Chat, filler, memoryFor, textOf, user } from "../support/chat.mjs";
import { openStore } from "../support/open-store.mjs";

const key = new Uint8Array(32).fill(9);
const plain = async (memory) => new TextDecoder().decode(await memory.export({ plaintext: true }));
const texts = async (memory, thread) => (await memory.thread(thread).messages()).map(textOf);

async function filled(store, options = {}) {
  const memory = await openMemory({ store, ...options });
  for (const name of ["alpha", "beta", "gamma"])
    await memory.thread(name).add([user(`Tell me about ${name} centauri`), assistant(`${name} is far`)]);
  const code = await memory.recoveryCode();
  await memory.close();
  return code;
}

test("each kind of secret opens the vault, and a wrong one is refused by name", async (t) => {
  const cases = [
    [{ passphrase: "café" }, { passphrase: "cafe\u0301" }, { passphrase: "cafe" }, "wrong_passphrase"],
    [{ key }, { key: key.buffer }, { key: new Uint8Array(32) }, "wrong_key"],
  ];
  for (const [made, same, wrong, code] of cases) {
    const store = openStore();
    const recoveryCode = (await filled(store, made)).toLowerCase().replaceAll("-", " ");
    const before = new Map(store.records);
    await assert.rejects(openMemory({ store, ...wrong }), { code });
    await assert.rejects(openMemory({ store }), { code: "key_required" });
    await assert.rejects(openMemory({ store, recoveryCode: "0000-".repeat(7) }), { code: "wrong_key" });
    assert.deepEqual(store.records, before);
    for (const secret of [same, { recoveryCode }])
      assert.equal((await (await memoryFor(t, { store, ...secret })).threads()).length, 3);
  }
  await assert.rejects(openMemory({ store: { ...memoryStore(), deviceKey: undefined } }), { code: "key_required" });
  await assert.rejects(openMemory({ store: memoryStore(), key: new Uint8Array(5) }), { code: "invalid_argument" });
  await assert.rejects(openMemory(), { code: "invalid_argument", message: /fileStore/ });
});

test("a vault with only a device key takes on a passphrase, and then needs it", async (t) => {
  const store = memoryStore();
  await filled(store);
  assert.equal((await (await memoryFor(t, { store, passphrase: "new" })).threads()).length, 3);
  await assert.rejects(openMemory({ store }), { code: "key_required" });
});

test("neither names nor bytes in the store are readable", async () => {
  const store = openStore();
  await filled(store);
  assert.doesNotMatch(
    [...store.records].map(([name, bytes]) => name + Buffer.from(bytes).toString("latin1")).join(),
    /alpha|centauri/,
  );
});

test("whichever one record is damaged or lost, the rest opens and any loss is reported", async () => {
  const whole = openStore();
  await filled(whole, { key });
  const harms = [
    (bytes) => bytes.map((byte, at) => (at === 9 ? ~byte : byte)),
    (bytes) => bytes.slice(0, bytes.length / 2),
    () => undefined,
  ];
  for (const [name, bytes] of whole.records) {
    for (const harm of harms) {
      const store = openStore(new Map(whole.records).set(name, harm(bytes)));
      const memory = await openMemory({ store, key });
      const errors = [];
      memory.on("error", (error) => errors.push(error.code));
      await memory.recall("centauri");
      const intact = (await Promise.all(["alpha", "beta", "gamma"].map((thread) => texts(memory, thread)))).filter(
        (said) => said.length === 2,
      );
      assert.ok(
        intact.length === 3 || (intact.length === 2 && errors.includes("damaged")),
        `${name}: ${intact.length} threads, ${errors}`,
      );
      await memory.thread("delta").add([user("Still working")]);
      assert.equal((await memory.recall("still working"))[0].thread, "delta");
      await memory.close();
    }
  }
});

test("a full store rejects the write by name, and loses nothing", async (t) => {
  const store = openStore();
  const memory = await memoryFor(t, { store });
  await memory.thread("t").add([user("Kept")]);
  store.failWrites = new DOMException("No room", "QuotaExceededError");
  await assert.rejects(memory.thread("t").add([user("Refused")]), { code: "store_full" });
  await assert.rejects(memory.remember("a", "b"), { code: "store_full" });
  assert.deepEqual([await texts(memory, "t"), await memory.facts()], [["Kept"], []]);
  store.failWrites = undefined;
  await memory.thread("t").add([user("Later")]);
  assert.deepEqual(await texts(await memoryFor(t, { store }), "t"), ["Kept", "Later"]);
});

test("two memories on one store lose nothing, and each sees the other's forget", async (t) => {
  const store = memoryStore();
  const tabs = await Promise.all([memoryFor(t, { store }), memoryFor(t, { store })]);
  const added = await Promise.all(
    Array.from({ length: 60 }, (_, at) => tabs[at % 2].thread("t").add([user(`Note ${at} zebra${at}`)])),
  );
  for (const tab of tabs) assert.equal(new Set(await texts(tab, "t")).size, 60);
  assert.equal((await tabs[1].recall("zebra7"))[0].id, added[7][0]);
  await tabs[0].forget(added[7][0]);
  assert.doesNotMatch(JSON.stringify([await tabs[1].recall("zebra7"), await texts(tabs[1], "t")]), /zebra7\b/);
});

test("opening a large vault reads its caches and few of its records", async (t) => {
  const store = openStore();
  const memory = await openMemory({ store });
  for (let at = 0; at < 300; at++)
    await memory.thread(`t${at}`).add([user(filler(at, 800)), assistant(`Reply about walrus${at}`)]);
  await memory.close();
  store.reads = 0;
  const again = await memoryFor(t, { store });
  assert.equal((await again.recall("walrus77", { limit: 1 }))[0].thread, "t77");
  assert.ok(store.reads < 20, `${store.reads} reads`);
});

test("forget erases a message from recall, replayed additions, snapshots and exports, for good", async (t) => {
  const memory = await memoryFor(t);
  const first = new Chat(memory.thread("a"));
  await first.turn("The vineyard gate combination is quokka-seventeen");
  const backup = await memory.export({ passphrase: "p" });
  const second = new Chat(memory.thread("b"));
  assert.match(textOf((await second.turn("What is the vineyard gate combination?")).request), /quokka/);

  await memory.forget((await memory.recall("quokka", { role: "user" }))[0].id);
  const { request, trace } = await second.ask("Tell me again");
  assert.ok(trace.cut);
  assert.match(textOf((await first.turn("Go on")).request), /quokka/, "what the app resends is passed on");
  await memory.import(backup, { passphrase: "p" });
  assert.doesNotMatch(
    JSON.stringify([request, await memory.recall("quokka"), await memory.threads(), await plain(memory)]),
    /quokka/,
  );
  assert.deepEqual(await texts(memory, "a"), ["Noted.", "Go on", "Noted."]);
});

test("forgetting a fact or rule erases its sentence; forgetting a thread erases all it taught", async (t) => {
  const memory = await memoryFor(t);
  const chat = new Chat(memory.thread("a"));
  await chat.turn("Good morning. I live in Tromsø. From now on, never use semicolons.");
  await memory.forget((await memory.facts())[0].id);
  await memory.forget((await memory.rules())[0].id);
  await chat.turn("I work at Contoso.");
  assert.doesNotMatch(await plain(memory), /Tromsø|semicolons/);
  assert.match((await texts(memory, "a"))[0], /^Good morning\./);
  await memory.forget("a");
  await memory.forget("a");
  assert.doesNotMatch(await plain(memory), /Contoso|morning/);
  assert.deepEqual([await memory.threads(), await memory.facts()], [[], []]);
  await chat.turn("A new start");
  assert.deepEqual(await texts(memory, "a"), ["A new start", "Noted."]);
  await assert.rejects(memory.forget("nothing"), { code: "not_found" });
});

test("an attachment is stored once, and erased with the last message that has it", async (t) => {
  const memory = await memoryFor(t);
  const data = Buffer.from(filler(1, 900)).toString("base64");
  const content = [
    { type: "document", title: "a.pdf", source: { type: "base64", media_type: "application/pdf", data } },
  ];
  for (const thread of ["a", "b"]) await memory.thread(thread).add([user(content)]);
  const copies = async () => (await plain(memory)).split(data).length - 1;
  assert.equal(await copies(), 1);
  await memory.forget("a");
  assert.deepEqual(await memory.thread("b").messages(), [user(content)]);
  await memory.forget("b");
  assert.equal(await copies(), 0);
});

test("an export opens elsewhere, whole, once; a bad one changes nothing", async (t) => {
  const source = await memoryFor(t);
  await source.thread("t").add([{ ...user("half \ud83d 你好"), at: new Date(86_400_000) }]);
  await source.pin("Answer in French.");
  await source.remember("colour", "teal");
  await assert.rejects(source.export(), { code: "invalid_argument" });
  const sealed = await source.export({ passphrase: "p" });
  const target = await memoryFor(t);
  await assert.rejects(target.import(sealed), { code: "key_required" });
  await assert.rejects(target.import(sealed, { passphrase: "q" }), { code: "wrong_passphrase" });
  await assert.rejects(target.import(sealed.slice(0, -33), { passphrase: "p" }), { code: "damaged" });
  await assert.rejects(target.import(new TextEncoder().encode('{"kedge":3,"other":1}')), { code: "newer_version" });
  assert.deepEqual(await target.threads(), []);
  assert.deepEqual(await target.import(sealed, { passphrase: "p" }), { threads: 1, messages: 1, skipped: [] });
  assert.equal((await target.import(await source.export({ plaintext: true }))).messages, 0);
  for (const read of [(m) => m.threads(), (m) => m.rules(), (m) => m.facts(), (m) => m.thread("t").messages()]) {
    assert.deepEqual(await read(target), await read(source));
  }
});

test("a tampered audit trail is noticed", async (t) => {
  const store = openStore();
  const memory = await memoryFor(t, { store });
  memory.on("error", () => {});
  const before = new Set(store.records.keys());
  for (let at = 0; at < 20; at++) await memory.recall("anything");
  await memory.close();
  const page = [...store.records.keys()].find((name) => !before.has(name));
  store.records.delete(page);
  await assert.rejects((await memoryFor(t, { store })).audit(), { code: "damaged", message: /audit/ });
});

test("a clock that goes back does not reorder changes; clear and close do what they say", async (t) => {
  let now = Date.parse("2027-01-02");
  const memory = await memoryFor(t, { now: () => new Date(now) });
  await memory.remember("colour", "teal");
  await memory.thread("t").add([user("First")]);
  now -= 400 * 86_400_000;
  await memory.remember("colour", "ochre");
  await memory.thread("t").add([user("Second")]);
  assert.deepEqual(
    [(await memory.facts()).map((fact) => fact.value), await texts(memory, "t")],
    [["ochre"], ["First", "Second"]],
  );
  await memory.clear();
  assert.deepEqual(await memory.threads(), []);
  await memory.close();
  await assert.rejects(memory.facts(), { code: "closed" });
});
