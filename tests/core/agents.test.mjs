// One long tool turn, as an agent makes.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  answerTo,
  assertValid,
  assistant,
  canonical,
  Chat,
  filler,
  FORMATS,
  listOf,
  memoryFor,
  provider,
  requestOf,
  resultsOf,
  user,
} from "../support/chat.mjs";

const sent = ({ request }) => JSON.stringify(request);

/** Runs `steps` tool calls in one turn, and gives each prepared request. */
async function work(chat, steps, { input = () => ({}), result }) {
  const requests = [await chat.ask("Survey every reef.")];
  for (let n = 0; n < steps; n++) {
    await chat.answer({ calls: [{ id: `call${n}`, name: "survey", input: input(n) }] });
    requests.push(await chat.results([{ id: `call${n}`, content: result(n) }]));
  }
  return requests;
}

for (const format of FORMATS) {
  test(`${format}: 200 large steps all fit, few change the prefix, and what was cleared can be recalled`, async (t) => {
    const memory = await memoryFor(t);
    const chat = new Chat(memory.thread("t"), format, { limit: 32_768 });
    const requests = await work(chat, 200, {
      result: (n) => `${filler(n, format === "anthropic" ? 330 : 850)} Reef${n} is charted.`,
    });
    assert.ok(requests.every(({ trace }) => trace.tokens <= 32_768));
    assert.ok(requests.slice(1).every((request, n) => sent(request).includes(`Reef${n} is charted.`)));
    const lists = requests.map(({ request }) => listOf(request).map(canonical));
    const changes = lists.slice(1).filter((list, n) => lists[n].some((item, at) => item !== list[at]));
    assert.ok(changes.length <= 25, `${changes.length} steps changed the prefix`);
    assert.match(sent(chat.last), /Survey every reef/);
    assert.doesNotMatch(sent(chat.last), /Reef3 /);
    assert.match((await memory.recall("Reef3 charted", { thread: "t" }))[0].text, /Reef3 is charted/);
  });

  test(`${format}: long arguments and many small steps fit too, and the next turn keeps the final answer`, async (t) => {
    const memory = await memoryFor(t);
    const loops = [
      [20, { input: (n) => ({ chart: filler(n, 500), depth: n }), result: () => "saved" }],
      [200, { result: (n) => `reef ${n} is sound` }],
    ];
    for (const [steps, loop] of loops) {
      const chat = new Chat(memory.thread(`t${steps}`), format, { limit: 4000 });
      const requests = await work(chat, steps, loop);
      await chat.answer("Two reefs have moved.");
      requests.push(await chat.ask("Redraw them."));
      assert.ok(requests.every(({ trace }) => trace.tokens <= 4000));
      assert.match(sent(chat.last), /Two reefs have moved/);
    }
  });

  test(`${format}: a result larger than the limit keeps as much of its start as fits`, async (t) => {
    const chat = new Chat((await memoryFor(t)).thread("t"), format, { limit: 4000 });
    const [, first] = await work(chat, 1, { result: () => `Depths follow. ${filler(1, 20_000)}` });
    assert.ok(first.trace.tokens > 1500 && first.trace.tokens <= 4000, `${first.trace.tokens} tokens`);
    assert.match(sent(first), /Depths follow[^]*left out to fit/);
    assert.equal(sent(await chat.prepare()), sent(first));
  });
}

test("the limit leaves room for the answer, unless the request cannot fit without that room", async (t) => {
  const memory = await memoryFor(t);
  const history = Array.from({ length: 40 }, (_, n) => [user(filler(n, 80)), assistant(filler(n + 50, 80))]).flat();
  const tokens = async (id, messages, options) => {
    const request = { model: "gpt-4", max_tokens: 5000, messages };
    return (await memory.thread(id).prepare(request, { format: "openai-chat", ...options })).trace.tokens;
  };
  assert.ok((await tokens("a", [...history, user("Next?")])) <= 8192 - 5000);
  assert.ok((await tokens("b", [user(filler(1, 4000))])) > 8192 - 5000);
  assert.ok((await tokens("c", [...history, user("Next?")], { limit: 5000 })) > 1500);
});

test("a tool turn with signed thinking is left whole, and Anthropic is asked to clear it", async (t) => {
  const fetch = provider("anthropic");
  const thread = (await memoryFor(t)).thread("t", { fetch, limit: 3000 });
  const request = requestOf("anthropic", [user("Survey every reef.")], { thinking: { type: "adaptive" } });
  for (let n = 0; n < 5; n++) {
    const calls = [{ id: `call${n}`, name: "survey", input: {} }];
    request.messages.push(...answerTo("anthropic", request, { thinking: true, calls }).history);
    request.messages.push(...resultsOf("anthropic", [{ id: `call${n}`, content: filler(n, 700) }]));
  }
  const format = "anthropic";
  await assert.rejects(thread.prepare(request, { format }), { code: "too_large", message: /context_management/ });

  await thread.fetch("http://127.0.0.1/v1/messages", { method: "POST", body: JSON.stringify(request) });
  const [{ context_management: management, messages }] = fetch.requests;
  assertValid(format, fetch.requests[0]);
  assert.equal(canonical(messages), canonical(request.messages));
  assert.deepEqual(
    management.edits.map(({ type }) => type),
    ["clear_tool_uses_20250919"],
  );
  assert.ok(management.edits[0].trigger.value < 3000);
  assert.match(fetch.headers[0].get("anthropic-beta"), /context-management-2025-06-27/);

  const { trace } = await thread.prepare({ ...request, context_management: management }, { format });
  assert.equal(trace.providerClears, true);
});
