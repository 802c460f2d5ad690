// The main job, written to need every lazily loaded file: three modules and two tables.

const EXPORT = [
  { uuid: "old", name: "Old", chat_messages: [{ sender: "human", text: "The ferry leaves from pier nine." }] },
];

export async function job({ countTokens, openMemory, redact }, options = {}) {
  const memory = await openMemory({ name: `job-${Math.random()}`, ...options });
  const errors = [];
  memory.on("error", (error) => errors.push(error.message));

  let sent;
  async function provider(url, init) {
    sent = await new Request(url, init).text();
    return Response.json({
      type: "message",
      role: "assistant",
      content: [{ type: "text", text: "Noted." }],
      stop_reason: "end_turn",
    });
  }
  async function say(thread, content) {
    const body = JSON.stringify({ model: "claude-sonnet-5-6", max_tokens: 50, messages: [{ role: "user", content }] });
    const response = await memory
      .thread(thread, { fetch: provider })
      .fetch("http://127.0.0.1/v1/messages", { method: "POST", body });
    await response.json();
  }

  await memory.pin("Never use emoji.");
  await say("first", "The spare anchor for the boat is stored in the Falmouth boathouse.");
  const imported = await memory.import(new Blob([JSON.stringify(EXPORT)]));
  const [hit] = await memory.recall("Which pier does the ferry leave from?");
  await say("second", "Where is the spare anchor for the boat stored?");
  await memory.close();
  return {
    errors,
    recalled: sent.includes("Falmouth"),
    anchored: sent.includes("Never use emoji"),
    imported: [imported.threads, hit?.thread],
    tokens: await countTokens("hello world", { model: "gpt-4o" }),
    masked: !(await redact("Write to Maria Garcia at maria@example.com", { level: "strict" })).text.includes("@"),
  };
}

export const EXPECTED = {
  errors: [],
  recalled: true,
  anchored: true,
  imported: [1, "claude:old"],
  tokens: 2,
  masked: true,
};
