// What one thread or scope holds reaches another only as it should.
import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore, openMemory } from "kedge";
import { answerTo, Chat, memoryFor, requestOf, textOf, user } from "../support/chat.mjs";

test("a thread that began without a scope cannot be opened in one", async (t) => {
  const memory = await memoryFor(t);
  await new Chat(memory.thread("t")).turn("Describe otters.");
  const refusal = { code: "invalid_argument", message: /has no scope/ };
  await assert.rejects(new Chat(memory.thread("t", { scope: "work" })).ask("Go on."), refusal);
  await assert.rejects(memory.thread("t", { scope: "work" }).add([user("Go on.")]), refusal);
  assert.equal((await memory.threads())[0].scope, undefined);
});

test("a scope of null is that of the threads without one", async (t) => {
  const memory = await memoryFor(t);
  for (const scope of [undefined, "work"]) {
    await memory.thread(scope ?? "plain", { scope }).add([user("Describe otters.")]);
    await memory.remember("parcel", scope ?? "plain", { scope, invalidatedBy: "sent" });
  }
  const values = async (options) => (await memory.facts(options)).map(({ value }) => value);
  assert.deepEqual(
    (await memory.recall("otters", { scope: null })).map(({ thread }) => thread),
    ["plain"],
  );
  assert.equal((await memory.recall("otters")).length, 2);
  assert.deepEqual(await values({ scope: null }), ["plain"]);
  await memory.signal("sent", { scope: null });
  assert.deepEqual(await values(), ["work"]);
  await memory.pin("Answer in French.", { scope: null });
  assert.doesNotMatch(textOf((await new Chat(memory.thread("work")).ask("Go on.")).request), /French/);
});

test("previews and private threads write nothing, in the audit trail either", async () => {
  const inner = memoryStore();
  let writes = 0;
  const store = { ...inner, write: (changes) => (writes++, inner.write(changes)) };
  const before = await openMemory({ store });
  await before.remember("home", "Ghent", { sliding: 60_000 });
  await new Chat(before.thread("stored")).turn("Describe the otters of Ghent.");
  await before.close();

  const memory = await openMemory({ store });
  const trail = await memory.audit();
  writes = 0;
  for (const id of ["stored", "new"]) {
    const request = requestOf("anthropic", [user("I have a dog. Where is my home, and what of its otters?")]);
    await memory.thread(id).prepare(request, { format: "anthropic", record: false });
    const thread = memory.thread(id, { private: true });
    await thread.pin("Never say otter.");
    const { trace } = await thread.prepare(request, { format: "anthropic" });
    await thread.record(answerTo("anthropic", request, { text: "An otter.", usage: 99 }).response, { trace });
    await thread.stages({ start: "a", moves: { a: ["b"], b: [] } });
    await thread.move("b");
    await thread.add([user("I have a cat.")]);
    await Promise.all([thread.messages(), thread.summaries(), thread.stage()]);
    await memory.forget((await thread.entries())[0].id);
  }
  assert.deepEqual(await memory.audit(), trail);
  await memory.close();
  assert.equal(writes, 0);
});

const SECRET = "Kx7#plover!2";

test("a secret is masked wherever its thread repeats it, and goes from there with its message", async (t) => {
  const store = memoryStore();
  const first = await openMemory({ store });
  const chat = new Chat(first.thread("t"));
  await chat.turn(`The wifi password is ${SECRET}, will that do?`, `${SECRET} will do for a guest network.`);
  await chat.turn(`Then ${SECRET} goes on the guest network poster.`);
  await chat.turn(`Remember that ${SECRET} is for the guest network.`);
  assert.deepEqual(await first.facts(), []);
  await first.close();

  const memory = await memoryFor(t, { store });
  const { request } = await new Chat(memory.thread("other")).ask("What will do for a guest network poster?");
  assert.match(textOf(request), /\[password\]/);
  const thread = memory.thread("t");
  const shown = [request, await memory.recall("guest network"), await memory.threads(), await thread.summaries()];
  assert.ok(!JSON.stringify(shown).includes(SECRET));
  await memory.forget((await thread.entries())[0].id);
  assert.ok(!JSON.stringify(await thread.messages()).includes(SECRET));
});

const SETTINGS = `DB_PASSWORD=${SECRET}\n${"retries = 3\n".repeat(200)}`;
const FILES = {
  anthropic: { type: "document", title: "app.env", source: { type: "text", media_type: "text/plain", data: SETTINGS } },
  "openai-chat": { type: "file", file: { filename: "app.env", file_data: `data:text/plain;base64,${btoa(SETTINGS)}` } },
};

for (const [format, file] of Object.entries(FILES)) {
  test(`${format}: a text attachment is masked before it goes to another thread`, async (t) => {
    const memory = await memoryFor(t);
    await new Chat(memory.thread("t"), format).turn([file, { type: "text", text: "Check this settings file." }]);
    const other = new Chat(memory.thread("other"), format);
    for (const said of ["Show me that settings file app.env again.", "Thanks."]) {
      const json = JSON.stringify((await other.turn(said)).request);
      const sent = json.replace(/base64,([\w+/=]+)/g, (_, data) => atob(data));
      assert.match(sent, /DB_PASSWORD=\[password\]/);
      assert.ok(!sent.includes(SECRET));
    }
  });
}
