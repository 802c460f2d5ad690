import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore } from "kedge";
import { chat, open } from "../monitoring/support.mjs";

/** A PNG header of this size, padded with `fill` so that each picture differs. */
function png(fill, side = 280) {
  const bytes = Buffer.alloc(2000, fill);
  Buffer.from("89504e470d0a1a0a0000000d49484452", "hex").copy(bytes);
  for (const at of [16, 20]) bytes.writeUInt32BE(side, at);
  return `data:image/png;base64,${bytes.toString("base64")}`;
}

const [RED, BLUE, CAT, CONTRACT] = [png("r"), png("b"), png("c"), png("h")];
const PDF = `data:application/pdf;base64,${Buffer.from("%PDF-1.4 /Type /Page".padEnd(2000)).toString("base64")}`;
const shown = (text, url) => [
  { type: "text", text },
  { type: "image_url", image_url: { url } },
];
const resent = ({ last }) => [last].flat().flatMap((block) => block.image_url?.url ?? block.file?.file_data ?? []);

async function vault(t, options) {
  const memory = await open(t, options);
  const say = chat(memory.thread("expenses"));
  await say(shown("Here is a receipt from lunch.", RED), "It has a red stamp and comes to 42 euros.");
  await say(shown("Another receipt.", BLUE), "A taxi fare, signed in blue ink.");
  await say(shown("Look!", CAT), "Lovely.");
  await say(shown("这是盖了红章的租房合同。", CONTRACT), "收到。");
  await say(
    [
      { type: "text", text: "Keep this." },
      { type: "file", file: { filename: "q3_plan.pdf", file_data: PDF } },
    ],
    "Kept.",
  );
  return memory;
}

test("an attachment is found and sent again by its name or by what was said about it", async (t) => {
  const memory = await vault(t);
  const cases = [
    ["What is the date on the receipt with the red stamp?", RED],
    ["Show me that taxi receipt again.", BLUE],
    ["再看看那份盖红章的合同", CONTRACT],
    ["Summarise q3_plan.pdf", PDF],
  ];
  for (const [question, url] of cases) {
    const [found] = await memory.attachments(question);
    assert.deepEqual([found.url, found.thread, found.at instanceof Date], [url, "expenses", true], question);
    const turn = await chat(memory.thread(question))(question, "Done.");
    assert.deepEqual(resent(turn), [url], question);
    assert.equal(turn.trace.added.find(({ kind }) => kind === "attachment").id, found.message);
  }
});

test("nothing is sent for a message that means no stored attachment, or from another scope", async (t) => {
  const memory = await vault(t);
  for (const question of [
    "Is a red stamp legal?",
    "Draft the invoice for my plumbing business.",
    "Write a receipt template.",
  ]) {
    assert.deepEqual(resent(await chat(memory.thread(question))(question, "Done.")), [], question);
  }
  assert.deepEqual(
    resent(await chat(memory.thread("b", { scope: "work" }))("Show the receipt with the red stamp.", "No.")),
    [],
  );
});

test("a resent attachment is replayed in place, after a restart too, until it is forgotten", async (t) => {
  const options = { store: memoryStore(), key: new Uint8Array(32) };
  const first = await vault(t, options);
  const question = "Show me the receipt with the red stamp.";
  const { last } = await chat(first.thread("b"))(question, "Here.");
  await first.close();
  const memory = await open(t, options);
  const prepare = async (content, next) => {
    const messages = [
      { role: "user", content },
      { role: "assistant", content: "Here." },
      { role: "user", content: next },
    ];
    return (await memory.thread("b").prepare({ model: "local", messages }, { format: "openai-chat" })).request.messages;
  };
  // The second history is that of an app that kept the prepared messages.
  for (const content of [question, last]) {
    const messages = await prepare(content, "Is the red stamp on that receipt round?");
    assert.deepEqual([messages[0].content, resent({ last: messages[2].content })], [last, []]);
  }
  assert.equal((await memory.thread("b").messages())[0].content, question);
  await memory.forget((await memory.attachments("red stamp"))[0].message);
  assert.ok(!JSON.stringify(await prepare(question, "Thanks.")).includes(RED));
});

test("an attachment is converted to the format of the request", async (t) => {
  const memory = await vault(t);
  const messages = [{ role: "user", content: "Show me the receipt with the red stamp." }];
  const claude = await memory.thread("b").prepare({ model: "claude-sonnet-5-6", messages }, { format: "anthropic" });
  const image = claude.request.messages[0].content.find(({ type }) => type === "image");
  assert.deepEqual(image.source, { type: "base64", media_type: "image/png", data: RED.split(",")[1] });
  const { request } = await memory
    .thread("c")
    .prepare({ model: "local", input: messages }, { format: "openai-responses" });
  assert.equal(request.input[0].content.find(({ type }) => type === "input_image").image_url, RED);
});

test("an attachment that does not fit the budget is left out, and the trace says so", async (t) => {
  const memory = await open(t);
  await chat(memory.thread("a"))(shown("My receipt with a red stamp.", png("r", 1400)), "Seen.");
  const turn = await chat(memory.thread("b"))("Show me the receipt with the red stamp.", "No.", { budget: 600 });
  assert.deepEqual([resent(turn), turn.trace.overBudget], [[], false]);
  assert.match(turn.trace.leftOut.find(({ kind }) => kind === "attachment").why, /budget/);
});

test("an embedder that takes images adds search by content, and sees each image once", async (t) => {
  const seen = [];
  const embedder = {
    id: "stand-in",
    embed: async (texts) => texts.map((text) => (/kitten/.test(text) ? [1, 0, 0] : [0, 1, 0])),
    embedImages: async (urls) => urls.map((url) => (seen.push(url), url === CAT ? [1, 0, 0.2] : [0, 0, 1])),
  };
  const options = { embedder, store: memoryStore(), key: new Uint8Array(32) };
  const first = await vault(t, options);
  assert.equal((await first.attachments("kitten"))[0].url, CAT);
  await first.close();
  const memory = await open(t, options);
  assert.deepEqual(resent(await chat(memory.thread("b"))("How old is the kitten in my photo?", "Young.")), [CAT]);
  assert.equal(seen.length, 4);
  await memory.forget((await memory.attachments("kitten"))[0].message);
  assert.deepEqual(await memory.attachments("kitten"), []);
});
