// What the fault tests do in a page, with plain data in and out.
import { openMemory } from "/dist/sdk/index.js";

let memory;
const reported = [];

export async function open(name) {
  await memory?.close();
  memory = await openMemory({ name });
  memory.on("error", (error) => reported.push(error.code));
}

/** The codes of the error events since the last call. */
export const errors = () => reported.splice(0);
export const audit = async () => void (await memory.audit());
export const forget = (id) => memory.forget(id);
export const said = async (thread) => (await memory.thread(thread).entries()).map(({ text }) => text);
export const recall = async (query) => (await memory.recall(query, { limit: 50 })).map(({ text }) => text);

const request = (content, model) => ({ model, messages: [{ role: "user", content }] });

/** Takes a turn with a provider that says "Noted.", and resolves to the body that it was sent. */
export async function say(thread, content, model = "claude-sonnet-5-6") {
  let sent;
  const fetch = async (_, { body }) => {
    sent = body;
    return Response.json({ choices: [{ message: { role: "assistant", content: "Noted." }, finish_reason: "stop" }] });
  };
  const body = JSON.stringify(request(content, model));
  await (await memory.thread(thread, { fetch }).fetch("/v1/chat/completions", { method: "POST", body })).json();
  return sent;
}

export async function isExact() {
  return (await memory.thread("counted").prepare(request("Hello again.", "gpt-4o"), { format: "openai-chat" })).trace
    .exact;
}

/** 100 KB of text that hardly compresses, and looks like no secret. */
export const noise = () => crypto.getRandomValues(new Uint16Array(16_000)).join(" ");

/** Adds messages until one is refused. */
export async function fill(thread) {
  for (let stored = 0; stored < 200; stored++) {
    const failure = await memory
      .thread(thread)
      .add([{ role: "user", content: noise() }])
      .then(
        () => undefined,
        (error) => error,
      );
    if (failure) return { stored, code: failure.code };
  }
  throw new Error("The store never filled");
}

/** Reports each write that is acknowledged, and starts the next without waiting for that. */
export async function writeForever(thread, prefix) {
  for (let nth = 0; ; nth++) {
    const content = `${prefix}, note ${nth}`;
    await memory.thread(thread).add([{ role: "user", content }]);
    void window.acknowledge(content);
  }
}
