import assert from "node:assert/strict";
import { test } from "node:test";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { ChatAnthropic } from "@langchain/anthropic";
import { generateText, streamText } from "ai";
import { chatModel } from "../../examples/integrations/langchain.mjs";
import { answer } from "../../examples/integrations/vercel-ai.mjs";
import { heard, open } from "../monitoring/support.mjs";
import { provider } from "./provider.mjs";

const openai = (thread, baseURL) => createOpenAI({ baseURL, apiKey: "unused", fetch: thread.fetch });

async function vercel(result, messages) {
  const { text, response } = await result;
  messages.push(...(await response).messages);
  return text;
}

async function langchain(model, messages, stream) {
  let reply;
  if (stream) for await (const chunk of await model.stream(messages)) reply = reply?.concat(chunk) ?? chunk;
  else reply = await model.invoke(messages);
  messages.push(reply);
  return reply.text;
}

const claude = (thread, url) =>
  new ChatAnthropic({
    model: "claude-sonnet-5-6",
    apiKey: "unused",
    anthropicApiUrl: url,
    clientOptions: { fetch: thread.fetch },
  });

const LIBRARIES = {
  "Vercel AI SDK, Anthropic, streamed": (thread, baseURL, messages) => {
    const anthropic = createAnthropic({ baseURL, apiKey: "unused", fetch: thread.fetch });
    return vercel(streamText({ model: anthropic("claude-sonnet-5-6"), messages }), messages);
  },
  "Vercel AI SDK, the middleware": (thread, baseURL, messages) =>
    vercel(answer(thread, createAnthropic({ baseURL, apiKey: "unused" })("claude-sonnet-5-6"), messages), messages),
  "Vercel AI SDK, OpenAI Responses": (thread, url, messages) =>
    vercel(generateText({ model: openai(thread, url)("gpt-4.1"), messages }), messages),
  "Vercel AI SDK, OpenAI Chat": (thread, url, messages) =>
    vercel(generateText({ model: openai(thread, url).chat("gpt-4.1"), messages }), messages),
  "LangChain.js, OpenAI": (thread, url, messages) => langchain(chatModel(thread, url), messages),
  "LangChain.js, Anthropic": (thread, url, messages) => langchain(claude(thread, url), messages),
  "LangChain.js, Anthropic, streamed": (thread, url, messages) => langchain(claude(thread, url), messages, true),
};

for (const [name, send] of Object.entries(LIBRARIES)) {
  test(name, async (t) => {
    const [memory, { url, requests }] = [await open(t), await provider(t, (_, nth) => `Answer ${nth}, maybe.`)];
    const [thread, messages] = [memory.thread("trip"), []];
    const [violations, errors] = [heard(memory, "violation"), heard(memory, "error")];
    await memory.remember("home airport", "Leeds Bradford");
    const questions = ['From now on, never say "maybe".', "Which flights leave my home airport?"];
    for (const [nth, content] of questions.entries()) {
      messages.push({ role: "user", content });
      assert.equal(await send(thread, url, messages), `Answer ${nth}, maybe.`);
    }
    assert.match(JSON.stringify((requests[1].messages ?? requests[1].input).at(-1)), /You must follow.*maybe/);
    assert.match(JSON.stringify(requests[1]), /Leeds Bradford/);
    assert.deepEqual(
      (await thread.entries()).map(({ text }) => text),
      [questions[0], "Answer 0, maybe.", questions[1], "Answer 1, maybe."],
    );
    assert.deepEqual([violations.length, errors], [2, []]);
  });
}
