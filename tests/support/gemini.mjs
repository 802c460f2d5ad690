// A stand-in for Gemini's `generateContent` that enforces its documented rules, and a chat in its format.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";

const signatureOf = ({ name, args }) =>
  createHash("sha256")
    .update(JSON.stringify([name, args]))
    .digest("base64");
const fields = (content, key) => content.parts.map((part) => part[key]).filter(Boolean);

/** Throws if Gemini would refuse `request`. */
export function assertValidGemini({ contents }) {
  assert.equal(contents[0].role, "user", "the first role is wrong");
  const turn = contents.findLastIndex((content) => content.role === "user" && fields(content, "text").length > 0);
  let open = [];
  for (const [at, content] of contents.entries()) {
    assert.deepEqual(Object.keys(content).sort(), ["parts", "role"], `content ${at} has other fields`);
    assert.match(content.role, /^(user|model)$/);
    assert.ok(content.parts.length > 0, `content ${at} is empty`);
    assert.ok(
      content.parts.every((part) => !("type" in part || "cache_control" in part)),
      `content ${at} has another format's block`,
    );
    const names = (key) => fields(content, key).map(({ name }) => name);
    assert.deepEqual(names("functionResponse"), open, `calls and responses differ at ${at}`);
    for (const { response } of fields(content, "functionResponse")) assert.equal(response.constructor, Object);
    open = names("functionCall");
    const first = content.parts.find((part) => part.functionCall);
    if (first && at > turn)
      assert.equal(first.thoughtSignature, signatureOf(first.functionCall), "a signature is lost");
  }
}

/** Gemini's response. Of parallel calls, only the first is signed. */
export function geminiAnswer({ text, calls = [], usage }) {
  const call = ({ name, input }, nth) => {
    const functionCall = { name, args: input };
    return nth ? { functionCall } : { functionCall, thoughtSignature: signatureOf(functionCall) };
  };
  const parts = [...(text ? [{ text }] : []), ...calls.map(call)];
  return {
    candidates: [{ content: { role: "model", parts }, finishReason: "STOP", index: 0 }],
    usageMetadata: { promptTokenCount: usage },
  };
}

/** The chunks of a streamed response: text in halves, then the calls, or else a signature on empty text. */
export function geminiChunks(response) {
  const { parts } = response.candidates[0].content;
  const calls = parts.filter((part) => part.functionCall);
  const halves = parts.flatMap(({ text }) =>
    text ? [text.slice(0, text.length / 2), text.slice(text.length / 2)] : [],
  );
  const chunk = (some, more) => ({ candidates: [{ content: { role: "model", parts: some }, index: 0, ...more }] });
  const last = chunk(calls.length > 0 ? calls : [{ text: "", thoughtSignature: "c2ln" }], { finishReason: "STOP" });
  return [...halves.map((text) => chunk([{ text }])), { ...last, usageMetadata: response.usageMetadata }];
}

/** Like `Chat` in chat.mjs. */
export class GeminiChat {
  history = [];
  #names = new Map();

  constructor(thread, system) {
    Object.assign(this, { thread, system });
  }

  async #send(parts) {
    this.history.push({ role: "user", parts });
    const system = this.system && { systemInstruction: { parts: [{ text: this.system }] } };
    this.last = await this.thread.prepare({ ...system, contents: [...this.history] }, { format: "gemini" });
    assertValidGemini(this.last.request);
    return this.last;
  }

  ask(text) {
    return this.#send(typeof text === "string" ? [{ text }] : text);
  }

  results(results) {
    const part = ({ id, content }) => {
      const response = typeof content === "string" ? { output: content } : content;
      return { functionResponse: { name: this.#names.get(id), response } };
    };
    return this.#send(results.map(part));
  }

  answer(answer) {
    for (const { id, name } of answer.calls ?? []) this.#names.set(id, name);
    const response = geminiAnswer(answer);
    this.history.push(response.candidates[0].content);
    return this.thread.record(response, { trace: this.last.trace });
  }
}
