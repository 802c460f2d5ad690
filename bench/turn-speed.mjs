// Times `prepare`, with rules, facts, recall and storage on, against LangChain's `trimMessages` with memoised
// counts. Each is timed on successive turns of a chat of about the size given, at the default budget.
//
//   node bench/turn-speed.mjs <data folder>
import { AIMessage, HumanMessage, trimMessages } from "@langchain/core/messages";
import { encode } from "gpt-tokenizer";
import { memoryStore, openMemory } from "kedge";
import { longChat } from "./long-chat.mjs";

const TURNS = 40;
const chat = longChat(process.argv[2] ?? "", 1000 + TURNS);

/** @param {number[]} times */
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1] ?? NaN;

/** @param {() => Promise<unknown>} work */
async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** @param {number} size @param {import("kedge").Format} format @param {string} model */
async function race(size, format, model) {
  const memory = await openMemory({ store: memoryStore() });
  await memory.pin("Never use more than two exclamation marks.");
  const thread = memory.thread("long", { format });
  const theirs = chat.map(({ role, content }) => new (role === "user" ? HumanMessage : AIMessage)(content));
  /** @type {Map<unknown, number>} */
  const counts = new Map();
  /** @param {import("@langchain/core/messages").BaseMessage[]} messages */
  const tokenCounter = (messages) =>
    messages.reduce(
      (sum, { content }) =>
        sum + (counts.get(content) ?? counts.set(content, encode(String(content)).length).get(content) ?? 0),
      0,
    );

  /** @type {Record<"turn" | "repeat" | "peerTurn" | "peerRepeat", number[]>} */
  const times = { turn: [], repeat: [], peerTurn: [], peerRepeat: [] };
  for (let end = size - TURNS + 1; end < size + TURNS; end += 2) {
    const [request, messages] = [{ model, messages: chat.slice(0, end) }, theirs.slice(0, end)];
    const trim = () => trimMessages(messages, { maxTokens: 32_768, strategy: "last", startOn: "human", tokenCounter });
    times.turn.push(await time(() => thread.prepare(request)));
    times.repeat.push(await time(() => thread.prepare(request)));
    times.peerTurn.push(await time(trim));
    times.peerRepeat.push(await time(trim));
    const content = chat[end]?.content;
    await thread.record(format === "anthropic" ? { content } : { choices: [{ message: { content } }] });
  }
  await memory.close();
  const [turn = 0, repeat = 0, peerTurn = 0, peerRepeat = 0] = Object.values(times).map(median);
  const figures = {
    "new turn, ms": turn,
    peer: peerTurn,
    times: peerTurn / turn,
    "same request, ms": repeat,
    "peer ": peerRepeat,
    "times ": peerRepeat / repeat,
  };
  return Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toPrecision(3))]));
}

await race(200, "anthropic", "claude-sonnet-5-6");
/** @type {Record<string, object>} */
const rows = {};
for (const size of [200, 1000]) {
  rows[`${size} messages, Claude`] = await race(size, "anthropic", "claude-sonnet-5-6");
  rows[`${size} messages, OpenAI`] = await race(size, "openai-chat", "gpt-4o");
}
console.table(rows);
