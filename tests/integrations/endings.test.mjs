// Hangs, refusals and streams that end early, through each format's official client and a server on loopback.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { memoryFor } from "../support/chat.mjs";
import { askThrough, CLIENT_FORMATS } from "../support/clients.mjs";
import { eventsOf, serveProviders } from "../support/providers.mjs";

const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const REFUSALS = {
  anthropic: eventsOf("anthropic", {}, "").join("").replace("end_turn", "refusal"),
  "openai-chat": `${event({ choices: [{ index: 0, delta: { role: "assistant" }, finish_reason: "content_filter" }] })}data: [DONE]\n\n`,
  "openai-responses": event({
    type: "response.incomplete",
    response: { id: "resp_1", status: "incomplete", incomplete_details: { reason: "content_filter" }, output: [] },
  }),
  gemini: event({ promptFeedback: { blockReason: "SAFETY" } }),
};

async function chatFor(t, format) {
  const [server, memory] = await Promise.all([serveProviders(t), memoryFor(t)]);
  memory.on("error", () => undefined);
  const thread = memory.thread("chat", { history: "stored" });
  await thread.pin("Use metric units.");
  const options = { url: server.url, key: "unused", model: "any", fetch: thread.fetch };
  const ask = (text, signal) => askThrough(format, { ...options, signal }, text);
  return {
    server,
    memory,
    ask,
    /** These questions were kept with no answer, and the next turn is answered and has the rule. */
    async assertGoesOn(...questions) {
      assert.equal(await ask("Last question"), "Noted.");
      assert.match(JSON.stringify(server.requests.at(-1)), /Last question.*metric/);
      const texts = (await thread.entries()).map(({ text }) => text).filter(Boolean);
      assert.deepEqual(texts, [...questions, "Last question", "Noted."]);
    },
  };
}

for (const format of CLIENT_FORMATS) {
  const unfinished = eventsOf(format, {}, "Half an answer")
    .slice(0, format === "openai-responses" ? -1 : -2)
    .join("");

  test(`${format}: a hung server holds up no other turn, and giving up closes its connection`, async (t) => {
    const { server, memory, ask, assertGoesOn } = await chatFor(t, format);
    const hangs = { "Which ferry runs at night?": "", "How deep is the cove?": unfinished };
    for (const [question, sent] of Object.entries(hangs)) {
      const [asked, giveUp] = [new Promise((resolve) => (server.respond = resolve)), new AbortController()];
      const ended = ask(question, giveUp.signal).catch(() => undefined);
      const response = await asked;
      if (sent) await new Promise((resolve) => response.write(sent, resolve));
      await memory.thread("other").add([{ role: "user", content: question }]);
      giveUp.abort();
      await Promise.all([ended, once(response, "close")]);
    }
    await assertGoesOn(...Object.keys(hangs));
  });

  test(`${format}: after a refusal, by the model or by the server, the chat goes on`, async (t) => {
    const { server, ask, assertGoesOn } = await chatFor(t, format);
    server.respond = (response) => response.end(REFUSALS[format]);
    assert.equal(await ask("Which ferry runs at night?"), "");
    server.respond = (response) =>
      response.writeHead(403, { "content-type": "application/json" }).end('{"error":{"message":"Not allowed"}}');
    await assert.rejects(ask("How deep is the cove?"), { status: 403, message: /Not allowed/ });
    await assertGoesOn("Which ferry runs at night?", "How deep is the cove?");
  });

  test(`${format}: a stream that is closed or reset early is not recorded as an answer`, async (t) => {
    const { server, ask, assertGoesOn } = await chatFor(t, format);
    server.respond = (response) => response.end(unfinished);
    await ask("Which ferry runs at night?");
    server.respond = (response) => response.write(unfinished, () => response.destroy());
    await assert.rejects(ask("How deep is the cove?"));
    await assertGoesOn("Which ferry runs at night?", "How deep is the cove?");
  });
}
