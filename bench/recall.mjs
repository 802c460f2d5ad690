// Scores recall and additions on the public sets, through the public API with default options.
//
//   node bench/recall.mjs <data folder> [longmemeval] [locomo] [memdaily]
import { countTokens, memoryStore, openMemory } from "kedge";
import { locomo, longMemEval, memDaily, unrelatedPrompts } from "./recall-sets.mjs";

/** @typedef {import("./recall-sets.mjs").Vault} Vault */
/** @typedef {import("./recall-sets.mjs").Message} Message */
/** @typedef {Record<string, number | boolean>} Scores */

const SETS = { longmemeval: longMemEval, locomo, memdaily: memDaily };
const [data, ...chosen] = process.argv.slice(2);
if (!data) throw new Error(`Usage: node bench/recall.mjs <data folder> [${Object.keys(SETS).join("] [")}]`);

/** @param {string} text @returns {string[]} */
const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether eight words in a row of `source` are in `text`. @param {string} text @param {string} source */
function quotes(text, source) {
  const [haystack, all] = [` ${words(text).join(" ")} `, words(source)];
  const runs = all.slice(0, Math.max(1, all.length - 7)).map((_, start) => all.slice(start, start + 8));
  return runs.some((run) => haystack.includes(` ${run.join(" ")} `));
}

/**
 * What Kedge adds to `content` in a new thread, the profile included.
 * @param {import("kedge").Memory} memory @param {string} content @param {{ profile?: false }} [options]
 */
async function additions(memory, content, options) {
  const body = { model: "claude-sonnet-4-5", max_tokens: 256, messages: [{ role: "user", content }] };
  const thread = memory.thread("question", options);
  const { request, trace } = await thread.prepare(body, { format: "anthropic", record: false });
  const sent = /** @type {string | { text: string }[]} */ (request.messages[0]?.content ?? "");
  const text = typeof sent === "string" ? sent : sent.map((block) => block.text).join("\n");
  return { added: text.replace(content, ""), hasPassage: trace.added.some(({ kind }) => kind === "passage") };
}

/** @param {Vault} vault @param {string[]} unrelated @returns {AsyncGenerator<Scores>} */
async function* score({ threads, questions }, unrelated) {
  let now = questions[0]?.at ?? new Date();
  const memory = await openMemory({ name: "bench", store: memoryStore(), timeZone: "UTC", now: () => now });
  /** @type {Map<Message | undefined, string>} */
  const ids = new Map();
  for (const [n, messages] of threads.entries()) {
    (await memory.thread(String(n)).add(messages)).forEach((id, i) => ids.set(messages[i], id));
  }
  for (const question of questions) {
    now = question.at;
    const hits = await memory.recall(question.text, { limit: 200 });
    const found = [...new Set(hits.map((hit) => Number(hit.thread)))];
    const top = hits.slice(0, 10).map((hit) => hit.id);
    const inTop = question.gold.filter((message) => top.includes(ids.get(message) ?? ""));
    const { added } = await additions(memory, question.text);
    yield {
      "hit@1": question.threads.includes(found[0] ?? -1),
      "all@5": question.threads.every((thread) => found.slice(0, 5).includes(thread)),
      ...(question.gold.length > 0 && {
        "recall@10": inTop.length / question.gold.length,
        "all evidence": question.gold.every((message) => quotes(added, message.content)),
      }),
      tokens: await countTokens(added, { model: "claude-sonnet-4-5" }),
    };
  }
  for (const prompt of unrelated) {
    const { added, hasPassage } = await additions(memory, prompt, { profile: false });
    // A fact may quote the sentence that taught it, so stored words can be sent without a passage.
    const quoted = added !== "" && threads.flat().some((message) => quotes(added, message.content));
    yield { "unrelated: passage": hasPassage, "unrelated: any quote": quoted };
  }
  await memory.close();
}

const prompts = unrelatedPrompts(data);
/** @type {Record<string, Record<string, number>>} */
const table = {};
for (const [name, read] of Object.entries(SETS).filter(([name]) => chosen.length === 0 || chosen.includes(name))) {
  /** @type {Record<string, number[]>} */
  const columns = {};
  let n = 0;
  for (const vault of read(data)) {
    const unrelated = name === "locomo" ? prompts.filter((_, i) => i % 5 === n % 5) : [];
    for await (const scores of score(vault, unrelated)) {
      for (const [key, value] of Object.entries(scores)) (columns[key] ??= []).push(Number(value));
    }
    n += 1;
  }
  const means = Object.entries(columns).map(([key, values]) => {
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    return [key, Number((key === "tokens" ? mean : 100 * mean).toFixed(1))];
  });
  table[name] = { questions: columns["hit@1"]?.length, ...Object.fromEntries(means) };
}
console.table(table);
