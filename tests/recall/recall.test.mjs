import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore, openMemory } from "kedge";
import { assistant, filler, memoryFor, requestOf, textOf, user } from "../support/chat.mjs";

const NOTES = [
  "The boiler was serviced in the spring and the engineer replaced its valve.",
  "Biscuit, the cat next door, is allergic to chicken.",
  "The cabin by the lake is booked for the summer holiday.",
];

/** A memory with each text in a thread of its own. */
async function holding(t, texts, options) {
  const memory = await memoryFor(t, options);
  for (const [n, text] of texts.entries()) await memory.thread(`note ${n}`).add([user(text)]);
  return memory;
}

const best = async (memory, query, options) => (await memory.recall(query, options))[0]?.text;

async function sent(memory, question) {
  const request = requestOf("anthropic", [user(question)]);
  const thread = memory.thread("new", { profile: false });
  return textOf((await thread.prepare(request, { format: "anthropic", record: false })).request);
}

test("any part of a Chinese phrase finds it, in either script", async (t) => {
  const memory = await holding(t, ["周五之前提交季度报告", "请核对客户账单地址", "会议室的投影仪坏了"]);
  for (const query of ["账单地址", "账单", "賬單地址", "帳單"])
    assert.equal(await best(memory, query), "请核对客户账单地址");
});

test("languages that the table lacks are found by their words", async (t) => {
  const pairs = [
    ["明日は東京タワーに行きます", "ﾀﾜｰ"],
    ["내일 서울에서 회의가 있어요", "서울 회의"],
    ["Я оставил зонт в библиотеке", "Где библиотека?"],
    ["Le rendez-vous est près de l'hôtel de ville", "HOTEL"],
    ["Die Schlüssel liegen im Büro", "Wo sind die Schlussel?"],
  ];
  const memory = await holding(t, [...NOTES, ...pairs.map(([text]) => text)]);
  for (const [text, query] of pairs) assert.equal(await best(memory, query), text);
});

test("a message is found by meaning, with no word in common", async (t) => {
  const memory = await holding(t, [
    ...NOTES,
    "The dentist filled a molar.",
    "周末带孩子去了动物园",
    "这个月的房租还没交",
  ]);
  assert.equal(await best(memory, "tooth ache"), "The dentist filled a molar.");
  assert.equal(await best(memory, "vacation cottage"), NOTES[2]);
  assert.equal(await best(memory, "公寓费用"), "这个月的房租还没交");
});

test("codes, quantities and names come first", async (t) => {
  const exact = ["Chased INV-2041 again.", "The parcel came to 2.5 kilograms.", "Lunch was with Okonkwo."];
  const near = [
    "The invoice INV-2014 is overdue and unpaid.",
    "The parcel weighs 5 kg, 2 more than before.",
    "Lunch, lunch!",
  ];
  const memory = await holding(t, [...exact, ...near, ...NOTES]);
  assert.equal(await best(memory, "is invoice inv2041 overdue?"), exact[0]);
  assert.equal(await best(memory, "which parcel weighs 2.5kg?"), exact[1]);
  assert.equal(await best(memory, "lunch with Okonkwo"), exact[2]);
});

test("a day is the user's day, even when the clocks change", async (t) => {
  const memory = await memoryFor(t, { timeZone: "Europe/Berlin", now: () => new Date("2026-03-30T00:30:00+02:00") });
  const times = {
    saturday: "2026-03-28T23:30:00+01:00",
    sunday: "2026-03-29T00:30:00+01:00",
    monday: "2026-03-30T00:10:00+02:00",
  };
  for (const [n, [name, at]] of Object.entries(times).entries()) {
    await memory.thread(name).add([{ ...user(`The release plan, draft ${n}.`), at: new Date(at) }]);
  }
  for (const query of ["What did we discuss yesterday?", "yesterday's release plan", "昨天聊了什么？"]) {
    assert.equal((await memory.recall(query))[0]?.thread, "sunday", query);
  }
  assert.match(await sent(memory, "What did we discuss yesterday?"), /draft 1/);
  for (const greeting of ["How are you today?", "昨天天气怎么样？"])
    assert.equal(await sent(memory, greeting), greeting);
});

test("a small vault adds the message that matters, and nothing for other subjects", async (t) => {
  const memory = await holding(t, NOTES);
  const request = await sent(memory, "What can't Biscuit eat?");
  assert.deepEqual(
    NOTES.filter((note) => request.includes(note)),
    [NOTES[1]],
  );
  for (const question of ["Explain how a binary search tree works.", "Thanks, that's great!", "写一首关于月亮的诗"]) {
    assert.equal(await sent(memory, question), question);
  }
});

test("a long message gives only the passage that matters", async (t) => {
  const long = `${filler(1, 2000)}. The spare key is under the blue flowerpot. ${filler(2, 2000)}`;
  const memory = await holding(t, NOTES);
  await memory.thread("long").add([assistant(long)]);
  const request = await sent(memory, "Where is the spare key?");
  assert.match(request, /The spare key is under the blue flowerpot\./);
  assert.ok(request.length < 1500);
});

test("an answer is found by the question before it", async (t) => {
  const memory = await holding(t, NOTES);
  await memory.thread("chat").add([assistant("Which airline did you fly with?"), user("Finnair, in the end.")]);
  const hits = await memory.recall("Which airline did I fly with?", { limit: 2 });
  assert.ok(hits.some((hit) => hit.text === "Finnair, in the end."));
});

test("filters and the limit hold, and nonsense finds nothing", async (t) => {
  const memory = await memoryFor(t);
  await memory.thread("a").add([user("How do I descale a kettle?"), assistant("1. Fill the kettle.\n2. Add vinegar.")]);
  await memory.thread("b").add([user("The kettle is new.")]);
  assert.equal((await memory.recall("kettle", { limit: 2 })).length, 2);
  assert.deepEqual(
    (await memory.recall("kettle", { thread: "b" })).map((hit) => hit.thread),
    ["b"],
  );
  assert.deepEqual(
    (await memory.recall("kettle", { role: "assistant" })).map((hit) => hit.role),
    ["assistant"],
  );
  assert.match(await best(memory, "kettle", { step: 2 }), /^[^F]*Add vinegar\.$/);
  for (const query of ["zxqvj", "the of and", "\0", "a".repeat(100_000)])
    assert.deepEqual(await memory.recall(query), []);
});

test("a large vault gives the same hits after it is opened again", async (t) => {
  const options = { store: memoryStore(), key: new Uint8Array(32) };
  const first = await openMemory(options);
  for (let n = 0; n < 50; n += 1) {
    await first.thread(`t${n}`).add(Array.from({ length: 100 }, (_, i) => user(filler(n * 100 + i, 12))));
    if (n === 7) await first.thread("teeth").add([user("The dentist filled a molar.")]);
  }
  const before = await first.recall("tooth ache");
  assert.equal(before[0]?.thread, "teeth");
  await first.close();
  assert.deepEqual(await (await memoryFor(t, options)).recall("tooth ache"), before);
});

test("the app's embedder replaces the table, and a new one indexes everything again", async (t) => {
  // Each takes the word "zork" to mean a different note.
  const embedder = (id, meaning, width) => ({
    id,
    embed: async (texts) =>
      texts.map((text) => {
        const note = text.includes("zork") ? meaning : NOTES.indexOf(text);
        return Array.from({ length: width }, (_, i) => (i === note ? 2 : 1 / width));
      }),
  });
  const options = { store: memoryStore(), key: new Uint8Array(32) };
  await (await holding(t, NOTES, options)).close();
  for (const [id, meaning, width] of [
    ["a", 0, 4],
    ["b", 2, 4],
    ["c", 1, 1536],
  ]) {
    const memory = await memoryFor(t, { ...options, embedder: embedder(id, meaning, width) });
    assert.equal(await best(memory, "zork"), NOTES[meaning]);
    assert.ok((await sent(memory, "zork")).includes(NOTES[meaning]));
    await memory.close();
  }
  assert.equal(await best(await memoryFor(t, options), "vacation cottage"), NOTES[2]);
});
