import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { anthropicLlm, openaiLlm } from "kedge";
import OpenAI from "openai";
import { answerTo, assistant, Chat, filler, memoryFor, user } from "../support/chat.mjs";
import { exported, pairs } from "./support.mjs";

const SAID = "These past few years Ghent has been where I hang my hat.";
const HOME = {
  kind: "attribute",
  key: "home",
  value: "Ghent",
  message: 0,
  quote: "Ghent has been where I hang my hat",
};
const notes = (fields) => ({
  summary: "The user settled in Ghent.",
  line: "Lives in Ghent",
  instruction: null,
  role: null,
  facts: [],
  ...fields,
});
const next = (memory, event) => new Promise((resolve) => memory.on(event, resolve));

/** A provider on loopback that answers a request for structured output with `answer`, and any other with "Noted.". */
async function providerFor(t, format, answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push(body);
    const text = body.output_config || body.response_format ? JSON.stringify(answer) : "Noted.";
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify(answerTo(format, body, { text }).response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { baseURL: `http://127.0.0.1:${server.address().port}`, requests };
}

for (const [format, Client, adapt, send] of [
  ["anthropic", Anthropic, anthropicLlm, (client, body) => client.messages.create({ ...body, max_tokens: 50 })],
  ["openai-chat", OpenAI, openaiLlm, (client, body) => client.chat.completions.create(body)],
]) {
  test(`${format}: the chat's own client reads each turn, and that call does not pass through memory`, async (t) => {
    const { baseURL, requests } = await providerFor(
      t,
      format,
      notes({ facts: [HOME], role: "travel agent", instruction: "Note the town" }),
    );
    const client = new Client({ baseURL, apiKey: "unused", fetch: (...args) => thread.fetch(...args) });
    const memory = await memoryFor(t, { llm: adapt(client, { model: "small", roles: ["travel agent"] }) });
    const thread = memory.thread("t");
    await memory.pin("Never use emoji.");
    await send(client, { model: "large", messages: [user(SAID)] });
    await thread.refine();

    assert.deepEqual(
      requests.map((request) => [request.model, JSON.stringify(request).includes("emoji")]),
      [
        ["large", true],
        ["small", false],
      ],
    );
    const { schema } = requests[1].output_config?.format ?? requests[1].response_format.json_schema;
    assert.deepEqual(schema.properties.role.anyOf[0].enum, ["travel agent"]);
    assert.equal((await thread.messages()).length, 2);
    assert.deepEqual(pairs(await memory.facts()), ["home=Ghent"]);
    const [{ snapshot }] = await memory.threads();
    assert.deepEqual([snapshot.role, snapshot.lastInstruction], ["travel agent", "Note the town"]);
    assert.deepEqual(
      (await thread.summaries()).map(({ text, turns }) => [text, turns[0].text]),
      [["The user settled in Ghent.", "Lives in Ghent"]],
    );
  });
}

test("a failure, a bad answer or silence is reported, and keeps the built-in result", async (t) => {
  const faults = [
    [() => Promise.reject(new Error("overloaded")), /overloaded/],
    [() => "Sure! Here you go", /schema/],
    [() => notes({ facts: [{ key: "home" }] }), /schema/],
    [() => notes({ role: "system administrator", facts: [HOME] }), /roles/],
    [() => notes({ facts: [{ ...HOME, message: 9 }] }), /not shown/],
    [() => new Promise(() => {}), /no answer in 20 ms/],
  ];
  for (const [complete, message] of faults) {
    const memory = await memoryFor(t, { llm: { complete, roles: ["tutor"], timeout: 20 } });
    const reported = next(memory, "error");
    await new Chat(memory.thread("t")).turn(`I live in Leeds. ${SAID}`);
    const error = await reported;
    assert.equal(error.code, "llm_failed");
    assert.match(error.message, message);
    assert.deepEqual(pairs(await memory.facts()), ["home=Leeds"]);
    assert.match((await memory.thread("t").summaries())[0].text, /^User: /);
  }
});

test("the model sees masked messages of at most 2,000 characters, and nothing private", async (t) => {
  const prompts = [];
  const memory = await memoryFor(t, { llm: ({ prompt }) => (prompts.push(JSON.parse(prompt)), notes()) });
  await new Chat(memory.thread("hidden", { private: true })).turn("A secret plan.");
  await new Chat(memory.thread("t")).turn(`${"字".repeat(1980)} sk-ant-api03-${"a1B2".repeat(20)} ${"x".repeat(9000)}`);
  await memory.thread("t").refine();
  assert.equal(prompts.length, 1);
  assert.equal(prompts[0].messages[0].text.length, 2000);
  assert.doesNotMatch(JSON.stringify(prompts), /a1B2|secret/);
});

test("a fact needs the user's own words, and waits for review unless they hold its value", async (t) => {
  const facts = [
    { ...HOME, key: "country", value: "Belgium" },
    { ...HOME, key: "job", value: "pilot", quote: "I am a pilot" },
    { ...HOME, key: "status", value: "Noted", message: 1, quote: "Noted" },
    { ...HOME, key: "car", value: "Ghent", quote: "never said" },
  ];
  const memory = await memoryFor(t, { llm: () => notes({ facts }) });
  await new Chat(memory.thread("t")).turn(`${SAID}\n> I am a pilot.`);
  await memory.thread("t").refine();
  assert.deepEqual(
    (await memory.facts({ status: "all" })).map(({ value, status }) => [value, status]),
    [["Belgium", "review"]],
  );
});

test("a turn does not wait for the model, and forgetting reaches its notes, even those under way", async (t) => {
  let [asked, answer] = [];
  const memory = await memoryFor(t, { llm: () => new Promise((resolve) => ((answer = resolve), asked())) });
  for (const underWay of [true, false]) {
    const [thread, asking] = [memory.thread(`${underWay}`), new Promise((resolve) => (asked = resolve))];
    await new Chat(thread).turn(SAID);
    await asking;
    const [{ id }] = await thread.entries();
    if (underWay) await memory.forget(id);
    const stored = underWay ? new Promise((resolve) => setTimeout(resolve, 50)) : next(memory, "change");
    answer(notes({ facts: [HOME] }));
    await stored;
    assert.equal((await memory.facts()).length, underWay ? 0 : 1);
    await memory.forget(id);
    assert.doesNotMatch(await exported(memory), /Ghent/);
  }
});

test("bulk history is read only on request, and a cut opens with the model's summary", async (t) => {
  let calls = 0;
  const memory = await memoryFor(t, { llm: () => notes({ summary: `Summary number ${++calls}.` }) });
  const chat = new Chat(memory.thread("t"), "anthropic", { budget: 2500 });
  chat.history = Array.from({ length: 60 }, (_, at) => (at % 2 ? assistant : user)(filler(at, 40)));
  await chat.thread.add(chat.history);
  assert.equal(calls, 0);
  await chat.thread.refine();
  assert.equal(calls, 5);
  assert.match((await chat.ask("Go on.")).trace.opening, /Summary number \d/);
});

test("a wrong option is refused by name", async (t) => {
  await assert.rejects(memoryFor(t, { llm: {} }), { code: "invalid_argument", message: /complete/ });
  await assert.rejects((await memoryFor(t)).thread("t").refine(), { code: "invalid_argument", message: /llm/ });
  assert.throws(() => anthropicLlm({}, { model: "small" }), { code: "invalid_argument", message: /Anthropic/ });
});
