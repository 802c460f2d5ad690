import assert from "node:assert/strict";
import { test } from "node:test";
import { completion, heard, open } from "./support.mjs";

const GOOD = '{"ready":true}';

/** Asks one question of a provider that gives `answers` in turn: a text, a status, or an error to throw. */
async function ask(t, answers, { stream, ...options } = { retry: true }) {
  const [memory, sent] = [await open(t), []];
  await memory.pin("Always answer in JSON.");
  await memory.pin('Never say "maybe".');
  const fetch = async (_, { body }) => {
    const answer = answers[sent.push(JSON.parse(body)) - 1];
    if (answer instanceof Error) throw answer;
    if (!stream)
      return typeof answer === "number" ? new Response("busy", { status: answer }) : Response.json(completion(answer));
    const chunk = { choices: [{ index: 0, delta: { role: "assistant", content: answer }, finish_reason: "stop" }] };
    return new Response(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`, {
      headers: { "content-type": "text/event-stream" },
    });
  };
  const [thread, retries] = [memory.thread("a", { fetch, ...options }), heard(memory, "retry")];
  const body = JSON.stringify({ model: "local", stream, messages: [{ role: "user", content: "Is it ready?" }] });
  const text = await (await thread.fetch("http://127.0.0.1/v1/chat/completions", { method: "POST", body })).text();
  const stored = (await thread.messages()).map((message) => message.content);
  return { answer: stream ? text : JSON.parse(text).choices[0].message.content, sent, stored, retries };
}

for (const history of ["app", "stored"]) {
  test(`a broken answer is asked for again, more firmly, and replaced (${history} history)`, async (t) => {
    const { answer, sent, stored, retries } = await ask(t, ["Yes.", GOOD], { retry: true, history });
    assert.deepEqual([answer, stored, retries.length], [GOOD, ["Is it ready?", GOOD], 1]);
    assert.equal(sent[1].messages.length, 1);
    assert.match(sent[1].messages[0].content, /You must follow.*\n- Always answer in JSON/);
  });

  test(`the first answer stands if the second fails or is worse (${history} history)`, async (t) => {
    for (const second of [529, new TypeError("fetch failed"), "maybe", ""]) {
      const { answer, sent, stored } = await ask(t, ["Yes.", second], { retry: true, history });
      assert.deepEqual([answer, stored, sent.length], ["Yes.", ["Is it ready?", "Yes."], 2]);
    }
  });
}

test("there is only one retry, even if it gives the same answer", async (t) => {
  const { sent, stored } = await ask(t, ["Yes.", "Yes.", GOOD]);
  assert.deepEqual([sent.length, stored], [2, ["Is it ready?", "Yes."]]);
});

test("a good answer, a stream and a thread that did not opt in are not retried", async (t) => {
  for (const [answer, options] of [
    [GOOD, { retry: true }],
    ["Yes.", { retry: true, stream: true }],
    ["Yes.", {}],
  ]) {
    assert.equal((await ask(t, [answer], options)).sent.length, 1);
  }
});

test("an abort during the retry reaches the app", async (t) => {
  await assert.rejects(ask(t, ["Yes.", new DOMException("stop", "AbortError")]), { name: "AbortError" });
});
