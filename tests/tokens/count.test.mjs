import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import * as fc from "fast-check";
import { countTokens, memoryStore, openMemory } from "kedge";
import { get_encoding } from "tiktoken";

// The counts are from ctok, for Claude up to 4.6 and from 4.7. Errors average out over longer texts.
const SAMPLES = [
  {
    text: "The harbour master logged each vessel as it crossed the bar, noting its draught, its cargo and the state of the tide. When fog closed in, the pilots waited on the quay and argued about whether the new buoys had made the channel any safer.\n",
    tokens: [53, 75],
  },
  {
    text: 'def moving_average(values, width=3):\n    if width <= 0:\n        raise ValueError("width must be positive")\n    return [sum(values[i:i + width]) / width for i in range(len(values) - width + 1)]\n',
    tokens: [60, 70],
  },
  {
    text: "港口管理员记录了每一艘过往船只的吃水、货物和潮汐情况。起雾的时候，引航员们在码头上等候，争论新的浮标是否让航道更安全。",
    tokens: [66, 65],
  },
  {
    text: '{"order_id":"A-20931","placed":"2026-03-14T09:26:53Z","items":[{"name":"brass cleat","quantity":4,"price":12.5},{"name":"rope","quantity":30,"price":1.75}],"paid":true}',
    tokens: [67, 86],
  },
];
const AWKWARD = ["<|endoftext|>", "a\0b", "half \ud83d an emoji", "a".repeat(20_001), " ".repeat(5_000), "\ufeffmark"];

test("Claude's counts are close for both tokenizers", async () => {
  for (const { text, tokens } of SAMPLES) {
    for (const [n, model] of ["claude-sonnet-4-5", "claude-opus-5-6"].entries()) {
      const estimate = await countTokens(text, { model });
      assert.ok(Math.abs(estimate / tokens[n] - 1) < 0.12, `${model} gave ${estimate} for ${tokens[n]}`);
    }
  }
});

for (const [model, name] of [
  ["gpt-5.6", "o200k_base"],
  ["gpt-4-turbo", "cl100k_base"],
]) {
  test(`${model} is counted exactly, and other models no lower`, async () => {
    const encoding = get_encoding(name);
    const generated = await fc.sample(fc.string({ unit: "grapheme", maxLength: 40 }), { seed: 1, numRuns: 300 });
    for (const text of [...SAMPLES.map(({ text }) => text), ...AWKWARD, ...generated]) {
      assert.equal(await countTokens(text, { model }), encoding.encode_ordinary(text).length, text.slice(0, 80));
    }
    for (const { text } of SAMPLES) {
      assert.ok((await countTokens(text, { model: "llama-3.3" })) >= encoding.encode_ordinary(text).length, text);
    }
    encoding.free();
  });
}

test("awkward text is ordinary text for every model", async () => {
  for (const model of ["claude-haiku-4-5", "claude-opus-5", "gpt-4o", "gpt-4", "mistral-large", undefined]) {
    assert.equal(await countTokens("", { model }), 0);
    for (const text of AWKWARD) assert.ok((await countTokens(text, { model })) > 1, `${model}: ${text.slice(0, 20)}`);
  }
  const run = "a".repeat(100_000);
  assert.equal(await countTokens(run, { model: "gpt-4o" }), 12_500);
  for (const [model, tokens] of [
    ["claude-haiku-4-5", 33_335],
    ["claude-opus-5", 100_000],
  ]) {
    const estimate = await countTokens(run, { model });
    assert.ok(estimate > tokens * 0.92 && estimate < tokens * 1.25, `${model} gave ${estimate}`);
  }
});

/** What `block` adds to a request for Claude. */
async function cost(block) {
  const memory = await openMemory({ name: "media", store: memoryStore() });
  const tokens = async (content) => {
    const request = { model: "claude-opus-5", max_tokens: 9, messages: [{ role: "user", content }] };
    return (await memory.thread("t").prepare(request, { format: "anthropic", record: false })).trace.tokens;
  };
  const question = { type: "text", text: "What is this?" };
  const added = (await tokens([block, question])) - (await tokens([question]));
  await memory.close();
  return added;
}

test("an image is counted by its dimensions, whatever its length", async () => {
  const header = Buffer.from("IHDR\0\0\x05\0\0\0\x02\xd0\x08\x02\0\0\0", "latin1");
  const png = Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\r", "latin1"), header, Buffer.alloc(2e6, 7)]);
  const tokens = await cost({
    type: "image",
    source: { type: "base64", media_type: "image/png", data: png.toString("base64") },
  });
  const patches = Math.ceil(1280 / 28) * Math.ceil(720 / 28);
  assert.ok(tokens >= patches && tokens < patches * 1.1, `${tokens}`);
});

test("a PDF is counted by its pages", async () => {
  const pdf = (pages) => {
    const objects = deflateSync(Array.from({ length: pages }, (_, n) => `<</Type/Page/Contents ${n} 0 R>>`).join(" "));
    const file = Buffer.concat([
      Buffer.from("%PDF-1.7\n1 0 obj <</Type/ObjStm>> stream\n"),
      objects,
      Buffer.from("\nendstream"),
    ]);
    return {
      type: "document",
      source: { type: "base64", media_type: "application/pdf", data: file.toString("base64") },
    };
  };
  const [one, six] = [await cost(pdf(1)), await cost(pdf(6))];
  assert.ok(one > 1_500 && Math.abs(six - 6 * one) < 10, `${one}, ${six}`);
});
