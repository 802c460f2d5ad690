// The input cost of a 300-turn chat with a pinned rule, against a sliding window that is never cached. A request
// reads from the cache as far as it repeats what an earlier one wrote at its mark, at 0.1, and writes up to its own
// mark at 1.25. The chat is LongMemEval's conversations end to end.
//
//   node bench/turn-cost.mjs <data folder>
import { countTokens, memoryStore, openMemory } from "kedge";
import { longChat } from "./long-chat.mjs";

const [TURNS, BUDGET, model] = [300, 32_768, "claude-sonnet-5-6"];
const chat = longChat(process.argv[2] ?? "", TURNS * 2);

/** @type {Map<string, number>} */
const counts = new Map();
/** @param {string} text */
async function tokens(text) {
  if (!counts.has(text)) counts.set(text, await countTokens(text, { model }));
  return counts.get(text) ?? 0;
}

const memory = await openMemory({ store: memoryStore() });
await memory.pin("Never use more than two exclamation marks.");
const thread = memory.thread("long", { format: "anthropic" });
let [kedge, sliding, used, cuts] = [0, 0, 0, 0];
/** @type {string[]} */
let cached = [];

for (let end = 1; end < chat.length; end += 2) {
  const { request, trace } = await thread.prepare({ model, messages: chat.slice(0, end) });
  await thread.record({ content: chat[end]?.content });
  /** @type {{ text: string, cache_control?: object }[]} */
  const blocks = request.messages.flatMap(({ content }) =>
    typeof content === "string" ? [{ text: content }] : content,
  );
  const marked = blocks.findLastIndex((block) => block.cache_control) + 1;
  const read = cached.every((text, at) => blocks[at]?.text === text) ? cached.length : 0;
  for (const [at, { text }] of blocks.entries())
    kedge += (await tokens(text)) * (at < read ? 0.1 : at < marked ? 1.25 : 1);
  cached = blocks.slice(0, marked).map((block) => block.text);
  used += trace.tokens / BUDGET / TURNS;
  cuts += Number(trace.cut);

  let window = 0;
  for (const { content } of chat.slice(0, end).reverse()) {
    if (window + (await tokens(content)) > BUDGET) break;
    window += await tokens(content);
  }
  sliding += window;
}
await memory.close();
console.log({ timesCheaper: Number((sliding / kedge).toFixed(2)), budgetInUse: Number(used.toFixed(2)), cuts });
