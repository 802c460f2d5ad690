import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { Zip, ZipDeflate, zipSync } from "fflate";
import { memoryStore, openMemory } from "kedge";
import { chatgpt, claude, DAY, START } from "./exports.mjs";

const bytes = (value) => Buffer.from(typeof value === "string" ? value : JSON.stringify(value));
const talk = (n) => [`Question ${n} about the 潮汐 tables`, `Answer ${n}`];
const many = (make, count) => Array.from({ length: count }, (_, n) => make(`c${n}`, n, talk(n)));

async function open(t) {
  const memory = await openMemory({ name: "importer", store: memoryStore() });
  t.after(() => memory.close());
  return memory;
}

/** Every thread's id, title and messages. */
async function contents(memory) {
  const threads = (await memory.threads()).sort((a, b) => a.id.localeCompare(b.id));
  return Promise.all(
    threads.map(async ({ id, title }) => ({ id, title, messages: await memory.thread(id).messages() })),
  );
}

for (const [provider, make] of Object.entries({ chatgpt, claude })) {
  test(`${provider}: 65 conversations keep their titles and dates, and a repeat or a later export doubles nothing`, async (t) => {
    const memory = await open(t);
    assert.deepEqual(await memory.import(bytes(many(make, 65))), { threads: 65, messages: 130, skipped: [] });
    const threads = await memory.threads();
    assert.equal(threads.length, 65);
    for (let n = 0; n < 65; n++) {
      const { title, updatedAt } = threads.find((thread) => thread.id === `${provider}:c${n}`);
      assert.deepEqual([title, +updatedAt], [`Chat c${n}`, START + n * DAY + 60_000]);
    }
    const [hit] = await memory.recall("Question 40", { limit: 1, role: "user" });
    assert.deepEqual([hit.thread, +hit.at], [`${provider}:c40`, START + 40 * DAY]);

    const first = await contents(memory);
    await memory.import(bytes(many(make, 65)));
    assert.deepEqual(await contents(memory), first);

    const later = many(make, 66);
    later[3] = make("c3", 3, [...talk(3), "One more thing", "Go on"]);
    assert.deepEqual(await memory.import(bytes(later)), { threads: 2, messages: 4, skipped: [] });
    await memory.import(bytes(many(make, 65)));
    const all = await contents(memory);
    assert.deepEqual([all.length, all.flatMap((thread) => thread.messages).length], [66, 134]);
    assert.equal(
      (await memory.recall("Question 3", { thread: `${provider}:c3`, role: "user" })).filter(
        (hit) => hit.text === talk(3)[0],
      ).length,
      1,
    );
  });
}

test("every container and spelling of an export gives the same threads", async (t) => {
  const chats = many(chatgpt, 4);
  const shards = {
    "conversations-000.json": bytes(chats.slice(0, 2)),
    "chat.html": bytes("<html>"),
    "conversations-001.json": bytes(chats.slice(2)),
  };
  const streamedZip = [];
  const writer = new Zip((_, piece) => streamedZip.push(piece));
  for (const [name, data] of Object.entries(shards)) {
    const entry = new ZipDeflate(name);
    writer.add(entry);
    entry.push(data, true);
  }
  writer.end();
  const forms = {
    "an ArrayBuffer": new Uint8Array(bytes(chats)).buffer,
    "a byte-order mark, CRLF and indentation": new Blob([
      `\ufeff${JSON.stringify(chats, null, "\t").replaceAll("\n", "\r\n")}\r\n`,
    ]),
    "JSON Lines": bytes(chats.map((chat) => JSON.stringify(chat)).join("\n")),
    "a web stream of single bytes": Readable.toWeb(Readable.from([...bytes(chats)].map((byte) => Uint8Array.of(byte)))),
    "a zip of shards": new Blob([zipSync(shards)]),
    "a zip in a zip": zipSync({ "Activity/Conversations__1.zip": [zipSync(shards), { level: 0 }] }),
    "a streamed zip, as a Node stream": Readable.from(streamedZip),
  };
  const plain = await open(t);
  await plain.import(bytes(chats));
  for (const [form, data] of Object.entries(forms)) {
    const memory = await open(t);
    assert.deepEqual(await memory.import(data), { threads: 4, messages: 8, skipped: [] }, form);
    assert.deepEqual(await contents(memory), await contents(plain), form);
  }
});

test("a bad conversation and a file that breaks off are reported, and the rest is kept", async (t) => {
  const chats = many(claude, 4);
  chats[1].chat_messages[0].created_at = "last spring";
  const { threads, skipped } = await (await open(t)).import(bytes(chats).subarray(0, -40));
  assert.equal(threads, 2);
  assert.deepEqual(
    skipped.map((skip) => skip.title),
    ["Chat c1", ""],
  );
  assert.match(skipped[0].reason, /entry 2.*expected a time/);
  assert.match(skipped[1].reason, /breaks off/);
});

test("progress rises to the file's size", async (t) => {
  const data = bytes(`[${many(claude, 3).map((chat) => JSON.stringify(chat) + " ".repeat(2 ** 20))}]`);
  const reports = [];
  await (await open(t)).import(data, { onProgress: (progress) => reports.push(progress) });
  assert.ok(reports.length > 3 && reports.every((report, i) => report.bytes >= (reports[i - 1]?.bytes ?? 0)));
  assert.deepEqual(reports.at(-1), { bytes: data.length, totalBytes: data.length, threads: 3, messages: 6 });
});

test("a stopped import keeps what it stored, and a second one finishes it", async (t) => {
  const memory = await open(t);
  const data = bytes(
    Array.from({ length: 12 }, (_, n) => claude(`c${n}`, n, [`Log ${n}`, "ebb and flood ".repeat(10_000)])),
  );
  const stop = new AbortController();
  await assert.rejects(memory.import(data, { signal: stop.signal, onProgress: () => stop.abort() }), {
    code: "aborted",
  });
  const kept = (await memory.threads()).length;
  assert.ok(kept > 0 && kept < 12);
  assert.equal((await memory.import(data)).threads, 12 - kept);
});

test("imported history teaches facts in date order, and no rules", async (t) => {
  const memory = await open(t);
  const newestFirst = [
    chatgpt("b", 300, ["I work at Contoso.", "Good."]),
    chatgpt("a", 0, ["I work at Northwind. From now on, always answer in French.", "Oui."]),
  ];
  await memory.import(bytes(newestFirst));
  assert.deepEqual(
    (await memory.facts()).map((fact) => fact.value),
    ["Contoso"],
  );
  assert.deepEqual(await memory.rules(), []);
});

test("a repeated import does not bring back what was forgotten", async (t) => {
  const memory = await open(t);
  const data = bytes([
    claude("a", 0, ["The locker code is walrus.", "Noted."]),
    claude("b", 1, ["The gate opens for pelican.", "Noted."]),
  ]);
  await memory.import(data);
  await memory.forget((await memory.recall("walrus"))[0].id);
  await memory.forget("claude:b");
  await memory.import(data);
  assert.doesNotMatch(
    JSON.stringify([await contents(memory), await memory.recall("walrus pelican")]),
    /walrus|pelican/,
  );
});

test("Kedge's own export is told apart by its content, as a Blob or a stream", async (t) => {
  const source = await open(t);
  await source.import(bytes(many(claude, 2)));
  const file = new Blob([await source.export({ passphrase: "a test passphrase" })]);
  await assert.rejects((await open(t)).import(file), { code: "key_required" });
  const memory = await open(t);
  assert.deepEqual(await memory.import(file.stream(), { passphrase: "a test passphrase" }), {
    threads: 2,
    messages: 4,
    skipped: [],
  });
  assert.deepEqual(await contents(memory), await contents(source));
});

test("anything else is refused by name", async (t) => {
  const memory = await open(t);
  const manifest = { data_files: [{ export_url: "https://example.com/1", filename: "conversations-000.zip" }] };
  await assert.rejects(memory.import(bytes(manifest)), {
    name: "KedgeError",
    code: "unsupported_import",
    message: /Download the zip files/,
  });
  await assert.rejects(memory.import(zipSync({ "projects.json": bytes([{ uuid: "p" }]) })), {
    message: /holds no conversations/,
  });
  await assert.rejects(memory.import(bytes("%PDF-1.7")), { code: "unsupported_import", message: /PDF/ });
  for (const data of ["conversations.json", undefined, [{}]])
    await assert.rejects(memory.import(data), { code: "invalid_argument" });
  const broken = new ReadableStream({ pull: (controller) => controller.error(new Error("connection reset")) });
  await assert.rejects(memory.import(broken), { code: "read_failed", message: /connection reset/ });
  assert.deepEqual(await memory.threads(), []);
});

test("a link keeps its label", async (t) => {
  const memory = await open(t);
  const link = "\ue200url\ue202the tide tables\ue202https://tides.test/a\ue201";
  await memory.import(bytes([chatgpt("a", 0, ["When?", `Read ${link}.\ue200cite\ue202turn0search1\ue201`])]));
  assert.equal((await memory.thread("chatgpt:a").entries())[1].text, "Read [the tide tables](https://tides.test/a).");
});

test("an undated chat does not count as said today", async (t) => {
  const memory = await open(t);
  await memory.thread("now").add([{ role: "user", content: "I live in Tromsø." }]);
  const undated = (id, more) => ({
    ...JSON.parse(JSON.stringify(chatgpt(id, NaN, ["I live in Bodø.", "Noted."]))),
    ...more,
  });
  await memory.import(bytes([undated("a"), undated("b", { update_time: START / 1000 })]));
  const dates = await Promise.all(
    ["a", "b"].map(async (id) => +(await memory.thread(`chatgpt:${id}`).entries())[0].at),
  );
  assert.deepEqual(dates, [0, START]);
  const question = { messages: [{ role: "user", content: "What did I tell you about Bodø?" }] };
  await memory.forget("chatgpt:b");
  const { request } = await memory.thread("new").prepare(question, { format: "openai-chat" });
  assert.match(request.messages[0].content, /undated.*Bodø/);
  assert.deepEqual(
    (await memory.facts()).map((fact) => fact.value),
    ["Tromsø"],
  );
});

test("what was pasted into Claude is kept as an attachment, and teaches nothing", async (t) => {
  const memory = await open(t);
  const chat = claude("a", 0, ["Summarise the mooring contract.", "It runs for a year.", "", "Another one."]);
  const text = "I live in Bodø. The mooring fee is due in March.";
  for (const at of [0, 2]) chat.chat_messages[at].attachments = [{ file_name: "", extracted_content: text }];
  assert.equal((await memory.import(bytes([chat]))).messages, 4);
  const [found] = await memory.attachments("mooring contract");
  assert.deepEqual([found.name, found.kind, found.text], ["pasted text", "text", text]);
  assert.deepEqual(await memory.facts(), []);
});

test("a message that was imported without its attachment and then forgotten does not come back with it", async (t) => {
  const memory = await open(t);
  const chat = claude("a", 0, ["Summarise the mooring contract.", "It runs for a year."]);
  await memory.import(bytes([chat]));
  await memory.forget((await memory.thread("claude:a").entries())[0].id);
  chat.chat_messages[0].attachments = [{ file_name: "contract.txt", extracted_content: "The fee is due in March." }];
  assert.equal((await memory.import(bytes([chat]))).messages, 0);
  assert.doesNotMatch(JSON.stringify(await memory.thread("claude:a").messages()), /mooring|March/);
});
