import { Chat, textOf } from "../support/chat.mjs";

let threads = 0;

/** Says each text in a new thread, and returns the last chat. */
export async function tell(memory, texts, options) {
  let chat;
  for (const text of [texts].flat()) {
    chat = new Chat(memory.thread(`thread ${threads++}`, options));
    await chat.turn(text);
  }
  return chat;
}

/** What Kedge adds to a question that opens a new thread. */
export async function added(memory, question, options) {
  const { request } = await new Chat(memory.thread(`thread ${threads++}`, options), "anthropic", { record: false }).ask(
    question,
  );
  return textOf(request).replace(question, "").trim();
}

export const pairs = (facts) => facts.map(({ key, value }) => `${key}=${value}`);

export const exported = async (memory) => new TextDecoder().decode(await memory.export({ plaintext: true }));
