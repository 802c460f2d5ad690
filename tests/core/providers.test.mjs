// What providers, gateways and compatible servers do beyond the plain case.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { openaiLlm } from "kedge";
import * as chats from "../support/chat.mjs";

const { answerTo, assertValid, assistant, canonical, Chat, filler, memoryFor, provider, requestOf, textOf, user } =
  chats;

// Every `fetch` here is a stand-in, so these addresses are never contacted.
const post = (thread, url, request, init) =>
  thread.fetch(url, { method: "POST", body: JSON.stringify(request), ...init });
const sse = (events) =>
  events.map((event) => `data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`).join("");
const deltas = (...list) => sse([...list.map((delta) => ({ choices: [{ index: 0, delta }] })), "[DONE]"]);
const texts = async (thread) => (await thread.entries()).map((entry) => entry.text);

/** What a thread stores when `response` answers one question. */
async function stored(t, format, response) {
  const chat = new Chat((await memoryFor(t)).thread("t"), format);
  await chat.ask("Go");
  await chat.thread.record(response);
  return (await chat.thread.messages()).slice(1);
}

for (const history of ["app", "stored"]) {
  test(`Anthropic's tool runner continues its own thread, with ${history} history`, async (t) => {
    const calls = [{ id: "a", name: "tide", input: {} }];
    const script = [{ calls, thinking: true }, { text: "At noon." }, { text: "You are welcome." }];
    const fetch = provider("anthropic", () => script[fetch.requests.length - 1]);
    const stopping = async (...args) => {
      const body = await (await fetch(...args)).json();
      return Response.json({ ...body, stop_reason: body.content.at(-1).type === "tool_use" ? "tool_use" : "end_turn" });
    };
    const thread = (await memoryFor(t)).thread("t", { fetch: stopping, history });
    await thread.pin("Answer in French.");
    const claude = new Anthropic({ baseURL: "http://127.0.0.1", apiKey: "unused", fetch: thread.fetch });
    const tools = [{ name: "tide", input_schema: { type: "object" }, parse: (input) => input, run: () => "12:00" }];
    const params = { model: "claude-sonnet-5-6", max_tokens: 100, tools };
    const runner = claude.beta.messages.toolRunner({ ...params, messages: [user("When is high tide?")] });
    await runner;
    const earlier = history === "app" ? runner.params.messages : [];
    await claude.beta.messages.toolRunner({ ...params, messages: [...earlier, user("Thanks")] });

    const [first, second, third] = fetch.requests;
    assert.deepEqual([first.thread.type, second.thread.type], ["create", "continue"]);
    assert.deepEqual(second.messages, [user([{ type: "tool_result", tool_use_id: "a", content: "12:00" }])]);
    assertValid("anthropic", third);
    assert.equal(third.messages.length, 5);
    assert.equal(new Set(fetch.headers.map((headers) => headers.get("anthropic-beta"))).size, 1);
    assert.deepEqual(await texts(thread), [
      "When is high tide?",
      "",
      "12:00",
      "At noon.",
      "Thanks",
      "You are welcome.",
    ]);
  });
}

test("images and PDFs from a provider's own tools are not counted as text", async (t) => {
  const data = Buffer.from(filler(1, 15_000)).toString("base64");
  const document = { type: "document", source: { type: "base64", media_type: "application/pdf", data } };
  const fetched = {
    type: "web_fetch_tool_result",
    tool_use_id: "a",
    content: { type: "web_fetch_result", content: document },
  };
  const memory = await memoryFor(t);
  for (const [format, item] of [
    ["anthropic", assistant([fetched])],
    ["openai-responses", { type: "image_generation_call", id: "ig", status: "completed", result: data }],
  ]) {
    const request = requestOf(format, [user("Get it"), item, user("And?")]);
    const { trace } = await memory.thread(format).prepare(request, { format, limit: 20_000 });
    assert.equal(trace.dropped, 0);
    assert.ok(trace.tokens > 80, `${trace.tokens}`);
  }
});

test("a cache breakpoint goes only to OpenAI's own host", async (t) => {
  const [memory, fetch] = [await memoryFor(t), provider("openai-chat")];
  await memory.pin("Answer in French.");
  const request = requestOf("openai-chat", [user("Hi")], { model: "gpt-5.6" });
  for (const host of ["api.openai.com", "gateway.test"])
    await post(memory.thread(host, { fetch }), `https://${host}/v1/chat/completions`, request);
  const named = await memory.thread("t").prepare({ ...request, model: "openai/gpt-5.6" }, { format: "openai-chat" });
  const marked = [...fetch.requests, named.request].map((sent) =>
    JSON.stringify(sent).includes("prompt_cache_breakpoint"),
  );
  assert.deepEqual(marked, [true, false, false]);
});

for (const [key, block] of [
  [
    "reasoning_details",
    (signature) => ({ type: "reasoning.text", text: "Hm", signature, format: "anthropic-claude-v1" }),
  ],
  ["thinking_blocks", (signature) => ({ type: "thinking", thinking: "Hm", signature })],
]) {
  test(`Claude's thinking in a gateway's ${key} goes out only behind the prefix that it signed`, async (t) => {
    const thread = (await memoryFor(t)).thread("t", { format: "openai-chat", budget: 900 });
    await thread.pin("Answer in French.");
    const sign = (messages) => createHash("sha256").update(canonical(messages)).digest("hex");
    const history = [];
    let [cuts, kept] = [0, 0];
    for (let turn = 0; turn < 12; turn++) {
      history.push(user(filler(turn, 60)));
      const { request, trace } = await thread.prepare({ model: "anthropic/claude-sonnet-5.6", messages: history });
      for (const [at, sent] of request.messages.entries()) {
        if (sent[key]) assert.equal(sent[key][0].signature, sign(request.messages.slice(0, at)));
        kept += Boolean(sent[key]);
      }
      cuts += trace.cut;
      history.push({ ...assistant("Yes."), [key]: [block(sign(request.messages))] });
      await thread.record({ choices: [{ message: history.at(-1) }] });
    }
    assert.ok(cuts > 0 && kept > 0);
  });
}

test("the request to drop thinking is added only where it is taken", async (t) => {
  const [memory, fetch] = [await memoryFor(t), provider("anthropic")];
  const cases = [
    { thinking: { type: "between_tools" } },
    { model: "claude-haiku-4-5" },
    { thread: { type: "create" } },
  ];
  for (const [nth, fields] of cases.entries()) {
    const first = requestOf("anthropic", [user("Look")], fields);
    const { history } = answerTo("anthropic", first, { thinking: true, calls: [{ id: "a", name: "look", input: {} }] });
    const messages = [...first.messages, ...history, ...chats.resultsOf("anthropic", [{ id: "a", content: "1" }])];
    await post(memory.thread(`t${nth}`, { fetch }), "/v1/messages", { ...first, messages });
    assert.deepEqual([fetch.requests[nth].thinking, fetch.headers[nth].get("anthropic-beta")], [fields.thinking, null]);
  }
});

test("changes of tools and configuration outlast a cut, in their order", async (t) => {
  const memory = await memoryFor(t, { budget: 700 });
  const tool = (type, name) => ({ type, tool: { type: "tool_reference", name } });
  const blocks = [tool("tool_removal", "pay"), tool("tool_removal", "mail"), tool("tool_addition", "mail")];
  const items = [
    { type: "additional_tools", role: "developer", tools: [{ type: "function", name: "mail" }] },
    { type: "configuration_update", reasoning: { effort: "low" } },
  ];
  const note = { role: "system", content: "Prices are in euros." };
  for (const [format, changes] of [
    ["anthropic", [note, ...blocks.map((block) => ({ role: "system", content: [block] }))]],
    ["openai-responses", [note, ...items]],
  ]) {
    const chat = new Chat(memory.thread(format), format);
    await chat.turn("Hello");
    for (let turn = 0; turn < 16; turn++) {
      chat.history.push(user(filler(turn, 70)), ...changes.slice(turn, turn + 1), assistant(`Answer ${turn}`));
    }
    const { request, trace } = await chat.thread.prepare(requestOf(format, [...chat.history, user("Pay it.")]), {
      format,
    });
    assert.ok(trace.cut && !textOf(request).includes("Answer 5"));
    if (format === "anthropic") {
      assert.deepEqual(request.messages[1], {
        role: "system",
        content: [...blocks, { type: "text", text: note.content }],
      });
      assert.equal(request.messages[2].role, "assistant");
    } else assert.deepEqual(request.input.slice(0, 3), [...items, note]);
  }
});

test("streamed calls are told apart without an index, and a stream may end with no finish_reason", async (t) => {
  const call = (id, text) => ({ id, type: "function", function: { name: "f", arguments: text } });
  for (const index of [undefined, 0]) {
    const pieces = [call("a", '{"n":'), { function: { arguments: "1}" } }, call("b", "{}")];
    const stream = deltas(...pieces.map((piece) => ({ tool_calls: [{ ...piece, index }] })));
    const [answer] = await stored(t, "openai-chat", stream);
    assert.deepEqual(answer.tool_calls, [call("a", '{"n":1}'), call("b", "{}")]);
  }
  const cutOff = deltas({ content: "Hal" }).replace("data: [DONE]", "");
  await assert.rejects(stored(t, "openai-chat", cutOff), { code: "invalid_response" });
});

test("a gateway's streamed thinking is stored as whole blocks", async (t) => {
  const detail = (more) => ({ type: "reasoning.text", format: "anthropic-claude-v1", ...more });
  const pieces = [{ text: "Let me " }, { text: "see" }, { signature: "sig" }];
  const stream = deltas(...pieces.map((more) => ({ reasoning_details: [detail(more)] })), { content: "Yes" });
  const [answer] = await stored(t, "openai-chat", stream);
  assert.deepEqual(answer.reasoning_details, [detail({ text: "Let me see", signature: "sig" })]);
});

test("Anthropic's progress counts and incomplete blocks are not stored", async (t) => {
  const block = (index, content_block, delta, incomplete) => [
    { type: "content_block_start", index, content_block },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index, incomplete },
  ];
  const thinking = { type: "thinking", thinking: "", signature: "sig" };
  const stream = sse([
    ...block(0, thinking, { type: "thinking_delta", thinking: "", estimated_tokens: 50 }),
    ...block(1, { type: "text", text: "" }, { type: "text_delta", text: "Saving." }),
    ...block(
      2,
      { type: "tool_use", id: "a", name: "f", input: {} },
      { type: "input_json_delta", partial_json: '{"a' },
      true,
    ),
    { type: "message_stop" },
  ]);
  assert.deepEqual(await stored(t, "anthropic", stream), [assistant([thinking, { type: "text", text: "Saving." }])]);
});

test("a hosted call and its output stay in stored history", async (t) => {
  const thread = (await memoryFor(t)).thread("t", { format: "openai-responses", history: "stored" });
  const output = [
    { type: "shell_call", call_id: "a", action: { commands: ["ls"] } },
    { type: "shell_call_output", call_id: "a", output: [{ stdout: "tides.csv", stderr: "" }] },
    { type: "message", role: "assistant", content: [{ type: "output_text", text: "One file." }] },
  ];
  await thread.prepare({ model: "gpt-4o", input: "List them" });
  await thread.record({ status: "completed", output });
  assert.deepEqual((await thread.prepare({ model: "gpt-4o", input: "Open it" })).request.input.slice(1, -1), output);
});

test("a failed compaction does not restart the count", async (t) => {
  const memory = await memoryFor(t);
  const tokens = async (content) => {
    const messages = [user(filler(1, 2000)), assistant([{ type: "compaction", content }]), user("Go on")];
    return (await memory.thread(`${content}`).prepare(requestOf("anthropic", messages), { format: "anthropic" })).trace
      .tokens;
  };
  assert.ok((await tokens(null)) > 2000 && (await tokens("A summary.")) < 200);
});

test("a background response is recorded when a poll finds it finished", async (t) => {
  const memory = await memoryFor(t);
  const errors = [];
  memory.on("error", (error) => errors.push(error));
  const { response } = answerTo("openai-responses", {}, { text: "Done at last." });
  const replies = [...["queued", "in_progress"].map((status) => ({ ...response, status, output: [] })), response];
  const fetch = async () => Response.json(replies.shift());
  const client = () =>
    new OpenAI({ baseURL: "http://127.0.0.1/v1", apiKey: "unused", fetch: memory.thread("t", { fetch }).fetch });
  const { id } = await client().responses.create({ model: "gpt-4o", input: "Take your time", background: true });
  while (replies.length > 0) await client().responses.retrieve(id);
  assert.deepEqual([await texts(memory.thread("t")), errors], [["Take your time", "Done at last."], []]);
});

test("thinking between tags is kept in the message, and is no part of its text", async (t) => {
  const memory = await memoryFor(t);
  await memory.pin("Never say maybe.");
  for (const [nth, [content, text]] of [
    ["<think>Maybe brass?</think>\n\nUse bronze.", "Use bronze."],
    ["Maybe brass?\n</think>\n\nUse bronze.", "Use bronze."],
    ["Close it with `</think>`.", "Close it with `</think>`."],
  ].entries()) {
    const chat = new Chat(memory.thread(`t${nth}`), "openai-chat");
    await chat.ask("Which metal?");
    assert.deepEqual((await chat.answer(content)).violations, []);
    assert.deepEqual([(await texts(chat.thread))[1], (await chat.thread.messages())[1].content], [text, content]);
  }
});

/** One message of AWS's event stream. */
function frame(event) {
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const checked = (bytes) => Buffer.concat([bytes, word(crc32(bytes))]);
  const headers = Buffer.from("\x0b:event-type\x07\x00\x05chunk");
  const payload = Buffer.from(JSON.stringify({ bytes: Buffer.from(event).toString("base64"), p: "abc" }));
  const prelude = checked(Buffer.concat([word(16 + headers.length + payload.length), word(headers.length)]));
  return checked(Buffer.concat([prelude, headers, payload]));
}

test("Bedrock's and Vertex's paths to Claude are recognised, and give the model", async (t) => {
  const memory = await memoryFor(t);
  await memory.pin("Answer in French.");
  const limits = [];
  memory.on("prepare", ({ trace }) => limits.push(trace.limit));
  const { response } = answerTo("anthropic", {}, { text: "Voilà." });
  const events = chats.streamOf("anthropic", response);
  const bedrock = "/model/us.anthropic.claude-haiku-4-5-20251001-v1%3A0";
  const vertex = "/v1/projects/p/locations/global/publishers/anthropic/models/claude-haiku-4-5@20251001";
  for (const [path, reply] of [
    [`${bedrock}/invoke`, Response.json(response)],
    [
      `${bedrock}/invoke-with-response-stream`,
      new Response(Buffer.concat(events.map((event) => frame(event.split("data: ")[1])))),
    ],
    [`${vertex}:rawPredict`, Response.json(response)],
    [`${vertex}:streamRawPredict`, new Response(events.join(""))],
  ]) {
    const fetch = async (_, { body }) => (assert.match(body, /Answer in French/), reply);
    const thread = memory.thread(path, { fetch });
    await (await post(thread, path, { anthropic_version: "any", max_tokens: 9, messages: [user("Hi")] })).arrayBuffer();
    assert.deepEqual(await texts(thread), ["Hi", "Voilà."]);
  }
  assert.ok(limits.length === 4 && limits.every((limit) => limit > 190_000 && limit <= 200_000));
});

test("a request that is already signed for AWS goes out unchanged, with a warning", async (t) => {
  const [memory, fetch, warnings] = [await memoryFor(t), provider("anthropic"), []];
  await memory.pin("Answer in French.");
  memory.on("warning", ({ code }) => warnings.push(code));
  const request = { anthropic_version: "bedrock-2023-05-31", messages: [user("Hi")] };
  const headers = { authorization: "AWS4-HMAC-SHA256 Credential=unused" };
  await post(memory.thread("t", { fetch }), "/model/anthropic.claude-opus-5-6/invoke", request, { headers });
  assert.deepEqual([fetch.requests, warnings], [[request], ["signed_request"]]);
});

test("openaiLlm sends a schema only to a host known to take one, and falls back when that is refused", async () => {
  for (const [baseURL, refused, wanted] of [
    ["https://api.openai.com/v1", undefined, ["json_schema", "json_schema"]],
    ["https://gateway.test/v1", undefined, ["json_object", "json_object"]],
    ["http://localhost:8080/v1", "json_schema", ["json_schema", "json_object", "json_object"]],
  ]) {
    const sent = [];
    const fetch = async (_, { body }) => {
      const { response_format: format, messages } = JSON.parse(body);
      sent.push(format.type);
      if (format.type === refused) return Response.json({ error: { message: "response_format" } }, { status: 400 });
      assert.match(JSON.stringify(format.json_schema ?? messages), /harbour/);
      return Response.json({ choices: [{ finish_reason: "stop", message: { content: "{}" } }] });
    };
    const llm = openaiLlm(new OpenAI({ baseURL, apiKey: "unused", fetch }), { model: "m" });
    const call = { system: "Read.", prompt: "Hi", schema: { title: "harbour" }, signal: new AbortController().signal };
    assert.deepEqual([await llm.complete(call), await llm.complete(call), sent], ["{}", "{}", wanted]);
  }
});
