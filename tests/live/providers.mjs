// npm run providers:live
// Holds a short chat through Kedge with each provider whose key is in the environment. It makes real, billed calls.
import assert from "node:assert/strict";
import { memoryStore, openMemory } from "kedge";
import { Failure, main } from "../../scripts/lib/run.mjs";
import { askThrough } from "../support/clients.mjs";

/** By the prefix of their variables: `_API_KEY`, and optionally `_BASE_URL` and `_MODEL`. */
const PROVIDERS = {
  ANTHROPIC: { formats: ["anthropic"], url: "https://api.anthropic.com", model: "claude-sonnet-5-6" },
  OPENAI: { formats: ["openai-chat", "openai-responses"], url: "https://api.openai.com/v1", model: "gpt-5.5" },
  GEMINI: { formats: ["gemini"], url: "https://generativelanguage.googleapis.com", model: "gemini-3-pro" },
};
const TURN_MS = 120_000;
const LOG = "The wind stayed light, and we drifted along the coast until the tide turned. ".repeat(25);

/** Throws unless the model is given a fact and a rule, before and after a cut, and each answer is recorded. */
async function check(format, options) {
  const memory = await openMemory({ store: memoryStore(), budget: 2000 });
  const [errors, cuts] = [[], []];
  memory.on("error", (error) => errors.push(error));
  memory.on("cut", (cut) => cuts.push(cut));
  const thread = memory.thread("live", { history: "stored" });
  async function ask(text) {
    const answer = await askThrough(
      format,
      { ...options, fetch: thread.fetch, signal: AbortSignal.timeout(TURN_MS) },
      text,
    );
    if (errors[0]) throw errors[0];
    assert.ok((await thread.entries()).at(-1).text.trim() === answer.trim(), "the answer was not recorded");
    assert.ok(/Petrel/i.test(answer), `the answer lacks the fact: ${answer}`);
    assert.ok(/ahoy/i.test(answer), `the answer breaks the rule: ${answer}`);
  }
  try {
    await memory.remember("boat's name", "Petrel");
    await memory.pin('Begin every answer with the word "Ahoy".');
    await ask("What is my boat's name?");
    await ask("Spell my boat's name as one word, in capitals.");
    const day = (n) => [
      { role: "user", content: `Day ${n}. ${LOG}` },
      { role: "assistant", content: `Day ${n} is logged.` },
    ];
    await thread.add([1, 2, 3, 4, 5, 6].flatMap(day));
    await ask("Remind me of my boat's name.");
    assert.ok(cuts.length > 0, "the history was not cut");
  } finally {
    await memory.close();
  }
}

await main(async () => {
  const { env } = process;
  const chosen = Object.entries(PROVIDERS).filter(([name]) => env[`${name}_API_KEY`]);
  if (chosen.length === 0) throw new Failure("Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY.");
  for (const [name, { formats, url, model }] of chosen) {
    const options = {
      key: env[`${name}_API_KEY`],
      url: env[`${name}_BASE_URL`] || url,
      model: env[`${name}_MODEL`] || model,
    };
    for (const format of formats) {
      const problem = await check(format, options).catch((error) => `FAILED: ${error.message}`);
      console.log(`${format} (${options.model}): ${problem ?? "ok"}`);
      if (problem) process.exitCode = 1;
    }
  }
});
