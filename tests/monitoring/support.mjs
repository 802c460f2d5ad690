import { memoryStore, openMemory } from "kedge";

export async function open(t, options = {}) {
  const memory = await openMemory({ name: "test", store: memoryStore(), ...options });
  t.after(() => memory.close());
  return memory;
}

export const completion = (content) => ({
  choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
});

/** An app that keeps its own history. `say(content, answer)` plays one turn with a scripted answer. */
export function chat(thread, system) {
  const messages = system ? [{ role: "system", content: system }] : [];
  return async (content, answer, options) => {
    messages.push({ role: "user", content });
    const { request, trace } = await thread.prepare(
      { model: "local", messages },
      { format: "openai-chat", ...options },
    );
    const recorded = await thread.record(completion(answer));
    messages.push({ role: "assistant", content: answer });
    return { request, trace, last: request.messages.at(-1).content, ...recorded };
  };
}

export function heard(memory, event) {
  const all = [];
  memory.on(event, (payload) => all.push(payload));
  return all;
}
