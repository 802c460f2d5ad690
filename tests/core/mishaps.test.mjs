// A wrong clock, a close in mid-call, a history of photos and options of null.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens, KedgeError, memoryStore, openMemory, redact, timeRange } from "kedge";
import { assistant, Chat, filler, memoryFor, provider, requestOf, user } from "../support/chat.mjs";

const YEAR = 365 * 864e5;
const values = async (memory) => (await memory.facts()).map(({ value }) => value);
const post = (thread, body) =>
  thread.fetch("http://127.0.0.1/v1/messages", { method: "POST", body: JSON.stringify(body) });

test("a clock that once ran ahead stops neither expiry, signals, newer values nor locks", async (t) => {
  const start = Date.UTC(2030, 0, 1);
  let now = start + YEAR;
  const memory = await memoryFor(t, { now: () => new Date(now) });
  const chat = new Chat(memory.thread("t"));
  await chat.turn("I live in Ghent.");
  await memory.remember("employer", "Contoso", { locked: true });
  now = start;
  await chat.turn("I moved to Porto. I work at Fabrikam.");
  const basket = await memory.remember("basket", "two pens", { sliding: 1000 });
  assert.equal(basket.at.getTime(), start);
  await memory.remember("parcel", "packed", { invalidatedBy: "sent" });
  await memory.signal("sent");
  now += 2000;
  assert.deepEqual((await values(memory)).sort(), ["Contoso", "Porto"]);
});

test("history that is dated in the future does not outweigh what is said now", async (t) => {
  const memory = await memoryFor(t);
  await memory.thread("old").add([{ ...user("I live in Ghent."), at: new Date(Date.now() + YEAR) }]);
  await new Chat(memory.thread("t")).turn("I moved to Porto.");
  assert.deepEqual(await values(memory), ["Porto"]);
});

for (const stream of [false, true]) {
  test(`close waits for ${stream ? "a stream that the app has not read" : "an answer"}`, async (t) => {
    const [store, stand] = [memoryStore(), provider("anthropic")];
    const memory = await openMemory({ store });
    const fetch = (input, init) => sleep(50).then(() => stand(input, init));
    const sent = post(memory.thread("t", { fetch }), requestOf("anthropic", [user("Describe otters.")], { stream }));
    if (stream) await sent;
    await memory.close();
    assert.match(await (await sent).text(), stream ? /message_stop/ : /Noted/);
    await assert.rejects(memory.thread("t").add([user("Too late.")]), { code: "closed" });
    assert.equal((await (await memoryFor(t, { store })).thread("t").entries()).length, 2);
  });
}

test("close waits for all the chunks of an add", async (t) => {
  const store = memoryStore();
  const memory = await openMemory({ store });
  const adding = memory.thread("t").add(Array.from({ length: 12 }, (_, nth) => assistant(filler(nth, 12_000))));
  await memory.close();
  assert.equal((await adding).length, 12);
  assert.equal((await (await memoryFor(t, { store })).thread("t").entries()).length, 12);
});

for (const history of ["app", "stored"]) {
  test(`${history} history: a chat of photos is cut to the limit on bytes`, async (t) => {
    const [memory, stand, messages] = [await memoryFor(t), provider("anthropic"), []];
    const thread = memory.thread("t", { history, fetch: stand });
    const header = Buffer.from("89504e470d0a1a0a0000000d4948445200000100000001000802000000", "hex");
    const counts = [];
    for (let nth = 0; nth < 7; nth++) {
      const data = Buffer.concat([header, randomBytes(5e6)]).toString("base64");
      const photo = user([{ type: "image", source: { type: "base64", media_type: "image/png", data } }]);
      messages.push(photo);
      assert.equal((await post(thread, requestOf("anthropic", history === "app" ? messages : [photo]))).status, 200);
      messages.push(assistant("Noted."));
      const sent = JSON.stringify(stand.requests.pop());
      assert.ok(sent.length <= 32e6 && sent.includes(data) && !sent.includes("kedge-blob"));
      counts.push(sent.split('"image"').length - 1);
    }
    assert.deepEqual(counts, [1, 2, 3, 4, 2, 3, 4]);
  });
}

test("null for the options, or for one of them, gives the default or a KedgeError", async (t) => {
  const memory = await memoryFor(t, { budget: null, redact: null, subjects: null, llm: null, sync: null, now: null });
  const [thread, { id }] = [memory.thread("t", null), await memory.remember("home", "Ghent", null)];
  const names = `scope thread limit role step check replaces source expires sliding invalidatedBy locked add relation
    status value from format budget record omit retryOf trace whole title passphrase signal model now timeZone level patterns`;
  const calls = [
    ...["facts", "review", "graph", "themes", "health"].map((name) => (options) => memory[name](options)),
    ...["pin", "signal", "recall", "attachments"].map((name) => (options) => memory[name]("Say otter.", options)),
    ...[countTokens, redact, timeRange].map((tool) => (options) => tool("tomorrow", options)),
    (options) => memory.remember("pet", "otter", options),
    (options) => memory.editFact(id, options),
    (options) => memory.notes({ command: "view", path: "/memories" }, options),
    (options) => thread.pin("Say otter.", options),
    (options) => thread.add([user("Hello.")], options),
    (options) => memory.thread("u", { format: "anthropic" }).prepare(requestOf("anthropic", [user("Hi.")]), options),
  ];
  for (const call of calls) {
    await call(null);
    await call(Object.fromEntries(names.split(/\s+/).map((name) => [name, null])));
    await assert.rejects(call(7), KedgeError);
  }
  for (const refused of [openMemory(null), memory.export(null), memory.import("", null), thread.record({}, null)])
    await assert.rejects(refused, KedgeError);
  await assert.rejects(openMemory({ store: memoryStore(), passphrase: null }), { code: "invalid_argument" });
});
