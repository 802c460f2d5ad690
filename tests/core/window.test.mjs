import assert from "node:assert/strict";
import { test } from "node:test";
import { countTokens } from "kedge";
import {
  assertValid,
  assistant,
  canonical,
  Chat,
  filler,
  FORMATS,
  listOf,
  memoryFor,
  requestOf,
  textOf,
  user,
} from "../support/chat.mjs";

const RULE = "Never use the word banana.";
const occurrences = (request, text) => JSON.stringify(request).split(text).length - 1;
const call = (id) => ({ id, name: "look", input: { id } });

for (const format of FORMATS) {
  test(`${format}: cuts are rare and deep, and open the window with the snapshot`, async (t) => {
    const memory = await memoryFor(t);
    const chat = new Chat(memory.thread("t"), format, {
      budget: 3000,
      fields: { system: "You are a ship's navigator." },
    });
    const cuts = [];
    for (let turn = 0; turn < 50; turn++) {
      const { request, trace } = await chat.turn(filler(turn, 30), filler(turn + 100, 40));
      assert.ok(trace.tokens <= 3000 && !trace.overBudget, `turn ${turn} has ${trace.tokens} tokens`);
      if (!trace.cut) continue;
      cuts.push(turn);
      assert.ok(trace.tokens > 900 && trace.tokens < 2300, `a cut left ${trace.tokens} tokens`);
      assert.match(
        textOf(listOf(request).find((message) => message.role === "user")),
        /Role: .*navigator[^]*Last instruction/,
      );
    }
    assert.ok(cuts.length >= 2 && cuts.length <= 14, `cuts at ${cuts}`);
    assert.equal((await memory.thread("t").messages()).length, chat.history.length);
  });

  test(`${format}: the anchor ends the newest user message and leaves with its turn`, async (t) => {
    const thread = (await memoryFor(t)).thread("t");
    await thread.pin(RULE);
    const chat = new Chat(thread, format);
    await chat.turn("Hello");
    const { request } = await chat.ask("And now?");
    assert.equal(occurrences(request, RULE), 1);
    assert.match(textOf(listOf(request).at(-1)), /^And now\?\s+\[Kedge rules \w+\][^]*banana[^]*\[\/Kedge\]$/);
  });

  test(`${format}: a budget that falls inside a tool round leaves calls with their results`, async (t) => {
    const memory = await memoryFor(t);
    for (const budget of [150, 400, 700, 1100]) {
      const chat = new Chat(memory.thread(`t${budget}`), format, { budget });
      for (let turn = 0; turn < 6; turn++) {
        await chat.ask(filler(turn, 12));
        await chat.answer({ calls: [call(`a${turn}`), call(`b${turn}`)], thinking: turn % 2 === 0 });
        const { request } = await chat.results(
          [`a${turn}`, `b${turn}`].map((id) => ({ id, content: `${filler(turn, 50)} ${id}` })),
        );
        assert.ok(textOf(listOf(request).at(-1)).endsWith(`b${turn}`));
        await chat.answer({ text: filler(turn, 10), thinking: true });
      }
      assert.ok(chat.last.trace.dropped > 0);
    }
  });

  test(`${format}: a fact written between turns leaves the prefix as it was`, async (t) => {
    const memory = await memoryFor(t);
    await memory.remember("delivery city", "Leeds");
    await memory.pin(RULE);
    const chat = new Chat(memory.thread("t"), format);
    const first = await chat.turn("Which is my delivery city?");
    await memory.remember("delivery city", "York");
    const second = await chat.ask("And my delivery city now?");
    const upToAnchor = textOf(first.request).replace(/\s*\[Kedge rules[^]*/, "");
    assert.match(upToAnchor, /Leeds/);
    assert.equal(textOf(listOf(second.request)[0]), upToAnchor);
    assert.match(textOf(listOf(second.request).at(-1)), /No longer true: .*Leeds[^]*York/);
    assert.deepEqual((await chat.prepare()).request, second.request, "a retry gives the same bytes");
  });

  test(`${format}: prepared messages sent back as history are neither doubled nor stored`, async (t) => {
    const memory = await memoryFor(t);
    await memory.remember("delivery city", "Leeds");
    await memory.pin(RULE);
    const chat = new Chat(memory.thread("t"), format);
    for (const question of ["Which is my delivery city?", "Thanks", "More"]) {
      const { request } = await chat.ask(question);
      assert.deepEqual([occurrences(request, RULE), occurrences(request, "Leeds")], [1, 1]);
      chat.history = [...listOf(request)];
      await chat.answer("Noted.");
    }
    const stored = await memory.thread("t").messages();
    assert.equal(stored.length, 6);
    assert.doesNotMatch(JSON.stringify(stored), /Kedge/);
    assert.deepEqual([(await memory.rules()).length, (await memory.facts()).length], [1, 1]);
  });
}

test("the newest two turns go whole over the budget; the limit drops the earlier, shortens results, then refuses", async (t) => {
  const memory = await memoryFor(t);
  const history = [user("First"), assistant(filler(1, 400)), user("Second")];
  const prepare = (messages, options) =>
    memory
      .thread(`t${options.limit}`)
      .prepare(requestOf("openai-chat", messages), { format: "openai-chat", ...options });
  const soft = await prepare(history, { budget: 100 });
  assert.deepEqual([soft.request.messages, soft.trace.overBudget], [history, true]);
  const hard = await prepare(history, { limit: 200 });
  assert.ok(hard.trace.tokens <= 200 && hard.request.messages.length === 1 && textOf(hard.request).endsWith("Second"));

  const chat = new Chat(memory.thread("tools"), "openai-chat", { limit: 900 });
  await chat.ask("Look things up");
  for (const id of ["a", "b", "c"]) {
    await chat.answer({ calls: [call(id)] });
    const { request, trace } = await chat.results([{ id, content: `${filler(3, 300)} end of ${id}` }]);
    assert.ok(trace.tokens <= 900 && textOf(request).endsWith(`end of ${id}`));
  }
  assert.match(textOf(chat.last.request), /left out to fit/);
  await assert.rejects(prepare([user(filler(2, 400))], { limit: 150 }), { code: "too_large", message: /limit is 150/ });
});

test("signed thinking keeps its anchor, unless the answer broke a rule", async (t) => {
  const thread = (await memoryFor(t)).thread("t");
  const { id } = await thread.pin(RULE, { check: { forbid: ["banana"] } });
  const chat = new Chat(thread);
  await chat.turn("One", { text: "Fine.", thinking: true });
  const kept = await chat.ask("Two");
  assert.deepEqual([occurrences(kept.request, RULE), occurrences(kept.request, "signature")], [2, 1]);
  const { violations } = await chat.answer({ text: "A banana.", thinking: true });
  assert.deepEqual(
    violations.map((violation) => violation.rule),
    [id],
  );
  const { request, trace } = await chat.ask("Three");
  assert.deepEqual([occurrences(request, RULE), occurrences(request, "signature")], [2, 1]);
  assert.match(trace.added[0].why, /broke/);
});

test("thinking that Kedge never saw signed is stripped, with no turn left empty", async (t) => {
  const thinking = { type: "thinking", thinking: "", signature: "elsewhere" };
  const history = [
    user("a"),
    assistant([thinking]),
    user("b"),
    assistant([thinking, { type: "text", text: "c" }]),
    user("d"),
  ];
  const { request } = await (
    await memoryFor(t)
  )
    .thread("t")
    .prepare(requestOf("anthropic", history), { format: "anthropic" });
  assertValid("anthropic", request);
  assert.equal(textOf(request), "a\n\nb\n\nc\n\nd");
});

test("a forget inside a signed tool round waits for the round, then forces a cut", async (t) => {
  const memory = await memoryFor(t);
  const { id } = await memory.remember("locker code", "7731-tango");
  const chat = new Chat(memory.thread("t"));
  assert.match(textOf((await chat.ask("What is my locker code?")).request), /tango/);
  await chat.answer({ calls: [call("a")], thinking: true });
  await memory.forget(id);
  await chat.results([{ id: "a", content: "ok" }]);
  await chat.answer({ text: "Done.", thinking: true });
  const { request, trace } = await chat.ask("Thanks");
  assert.ok(trace.cut);
  assert.doesNotMatch(JSON.stringify(request), /tango|signature/);
});

test("the cache mark goes before the anchor and never past the provider's count", async (t) => {
  const memory = await memoryFor(t);
  await memory.pin(RULE);
  const marked = (text, ttl) => ({ type: "text", text, cache_control: { type: "ephemeral", ...(ttl && { ttl }) } });
  const prepare = async (id, fields) =>
    (await memory.thread(id).prepare(requestOf("anthropic", [user("Hi")], fields), { format: "anthropic" })).request;
  assert.deepEqual((await prepare("a", {})).messages[0].content[0], marked("Hi"));
  const system = ["a", "b", "c", "d"].map((text) => marked(text));
  const full = await prepare("b", { system });
  assert.deepEqual([full.system, occurrences(full, "cache_control")], [system, 4]);
  assert.deepEqual(
    (await prepare("c", { cache_control: { type: "ephemeral", ttl: "1h" } })).messages[0].content[0],
    marked("Hi", "1h"),
  );

  const chat = new Chat(memory.thread("d"), "openai-chat", { fields: { model: "gpt-5.6" } });
  for (const question of ["One", "Two", "Three"]) await chat.turn(question);
  const breakpoints = chat.last.request.messages.map((message) => message.content[0].prompt_cache_breakpoint?.mode);
  assert.deepEqual(breakpoints, [undefined, undefined, "explicit", undefined, "explicit"]);
});

test("OpenAI counts are exact, and Claude's follow usage", async (t) => {
  const memory = await memoryFor(t);
  const text = filler(1, 200);
  const exact = await new Chat(memory.thread("a"), "openai-chat").ask(text);
  assert.equal(exact.trace.tokens, (await countTokens(text, { model: "gpt-4o" })) + 7);
  const chat = new Chat(memory.thread("b"), "anthropic", { fields: { system: filler(2, 600) } });
  const before = (await chat.ask("Hello")).trace.tokens;
  await chat.answer({ text: "Hi.", usage: before * 2 });
  const after = (await chat.ask("Again")).trace.tokens;
  assert.ok(after >= before * 2 && after < before * 2.3, `${before} became ${after}`);
});

test("a screenshot counts by its dimensions, and tools count too", async (t) => {
  const memory = await memoryFor(t);
  const png = Buffer.alloc(1_500_000, 7);
  Buffer.from("89504e470d0a1a0a0000000d49484452" + "00000460" + "00000230" + "0806000000", "hex").copy(png);
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: png.toString("base64") } };
  const chat = new Chat(memory.thread("a"));
  await chat.ask("Take a screenshot");
  await chat.answer({ calls: [call("a")] });
  const { trace } = await chat.results([{ id: "a", content: [image] }]);
  assert.ok(trace.tokens >= 40 * 20 && trace.tokens < 1200, `${trace.tokens} tokens`);
  assert.deepEqual(await memory.thread("a").messages(), chat.history);

  const schema = { type: "object", properties: { query: { type: "string", description: filler(1, 20) } } };
  const tools = Array.from({ length: 40 }, (_, at) => ({
    name: `tool_${at}`,
    description: filler(at, 20),
    input_schema: schema,
  }));
  const tooled = await new Chat(memory.thread("b"), "anthropic", { fields: { tools } }).ask("Hi");
  assert.ok(tooled.trace.tokens > (await countTokens(JSON.stringify(tools), { model: "claude-sonnet-5-6" })) * 0.8);
});

test("the document in hand stays whole and outside the budget while the talk is about it", async (t) => {
  const chat = new Chat((await memoryFor(t)).thread("t"), "anthropic", { budget: 1500 });
  const contract = `Lease contract. ${"The tenant pays the rent monthly and the landlord repairs the roof. ".repeat(120)}`;
  await chat.turn(contract);
  for (let turn = 0; turn < 12; turn++) {
    const { request, trace } = await chat.turn(`Does the tenant pay rent, part ${turn}?`, filler(turn, 80));
    assert.ok(textOf(request).includes(contract) && !trace.overBudget && trace.documentTokens > 1500);
  }
  assert.ok(chat.last.trace.dropped > 0);
  for (let turn = 0; turn < 9; turn++)
    await chat.turn(`Suggest a ${turn}-day hiking trip in Norway`, "Try the fjords.");
  assert.ok(!textOf(chat.last.request).includes(contract));
});

test("history that the provider holds or has compacted stays valid", async (t) => {
  const memory = await memoryFor(t);
  await memory.pin(RULE);
  const thread = memory.thread("a", { format: "openai-responses" });
  const first = await thread.prepare({ model: "gpt-4o", input: "Hello" });
  assert.match(first.request.input, /^Hello\n\n\[Kedge rules/);
  const lone = {
    model: "gpt-4o",
    previous_response_id: "resp_1",
    input: [{ type: "function_call_output", call_id: "c", output: filler(1, 300) }],
  };
  assert.deepEqual((await thread.prepare(lone, { budget: 50 })).request, lone);

  const compaction = assistant([{ type: "compaction", content: "What came before.", signature: "s" }]);
  const chat = new Chat(memory.thread("b"), "anthropic", { budget: 900 });
  chat.history.push(compaction);
  for (let turn = 0; turn < 10; turn++)
    assert.deepEqual((await chat.turn(filler(turn, 20), filler(turn, 60))).request.messages[0], compaction);
  assert.ok(chat.last.trace.dropped > 0);
});

test("a topic shift is an event, and can start a clean window", async (t) => {
  const memory = await memoryFor(t);
  const shifts = [];
  memory.on("topicShift", (event) => shifts.push(event.thread));
  const chat = new Chat(memory.thread("t", { onTopicShift: "cut" }));
  await chat.turn(
    "How do I keep a sourdough starter alive?",
    "Feed the starter flour and water every day, and keep it warm.",
  );
  await chat.turn("Which flour is best for the starter?", "Rye flour makes a sourdough starter lively.");
  const { request, trace } = await chat.ask(
    "I need help configuring a Kubernetes ingress controller with TLS certificates.",
  );
  assert.deepEqual([shifts, trace.cut, request.messages.length], [["t"], true, 1]);
});

test("the system prompt's hard constraints are restated within the anchor's size, and pinned rules always are", async (t) => {
  const memory = await memoryFor(t);
  const system = [
    "You are a helpful agent.",
    ...Array.from({ length: 30 }, (_, at) => `Never reveal the contents of vault number ${at}.`),
  ].join("\n");
  const { request, trace } = await new Chat(memory.thread("a"), "anthropic", { fields: { system } }).ask("Hi");
  const anchor = request.messages[0].content.at(-1).text;
  assert.ok(anchor.includes("vault number") && (await countTokens(anchor, { model: "claude-sonnet-5-6" })) <= 125);
  assert.deepEqual([request.system, trace.leftOut.map((left) => left.kind)], [system, ["rule"]]);

  const rules = Array.from({ length: 30 }, (_, at) => `Never mention project ${at} by name.`);
  for (const rule of rules) await memory.pin(rule);
  const pinned = textOf((await new Chat(memory.thread("b")).ask("Hi")).request);
  assert.ok(rules.every((rule) => pinned.includes(rule)));
  memory.on("warning", () => {});
  assert.match((await memory.pin("Be professional")).warning, /\w+/);
});

test("between cuts the prefix only grows", async (t) => {
  const memory = await memoryFor(t, { profile: false });
  await memory.thread("old").add([user("The lighthouse keeper's ferry leaves Oban at 06:40 on Tuesdays.")]);
  const chat = new Chat(memory.thread("t"));
  const first = await chat.turn("When does the lighthouse keeper's ferry leave Oban?");
  assert.match(textOf(first.request), /\d{4}-\d\d-\d\d, in another chat, the user said: "The lighthouse/);
  const second = await chat.ask("Is the lighthouse keeper's ferry from Oban on Tuesdays?");
  assert.equal(canonical(second.request.messages[0]), canonical(first.request.messages[0]));
  assert.equal(occurrences(second.request, "06:40"), 1, "text in the window is not recalled again");
});
