// node bench/tokens.mjs <data folder> [labels.json]: the error and speed of the Claude estimate.
// labels.json holds the held-out texts that scripts/train/tokens/fit_tokens.py writes with --labels.
import { readFileSync } from "node:fs";
import { countTokens, memoryStore, openMemory } from "kedge";
import { records } from "./language/data.mjs";

/** Each generation's model, and the frame that a recorded count of one message includes. */
const MODELS = [
  { model: "claude-opus-4-5", frame: 7 },
  { model: "claude-opus-5", frame: 6 },
];

/** @type {Map<string, number[]>} */
const errors = new Map();

/** @param {string} name @param {number} estimate @param {number} truth */
function note(name, estimate, truth) {
  errors.set(name, [...(errors.get(name) ?? []), 100 * (estimate / truth - 1)]);
}

for (const { corpus, name, text, input_tokens } of records("requests/claude_counted_texts.jsonl.gz")) {
  const kind = corpus === "udhr" ? (/^(English|Chinese)/.exec(name)?.[0] ?? "other languages") : "code";
  for (const { model, frame } of MODELS) {
    note(`API counts, ${kind}, ${model}`, await countTokens(text, { model }), input_tokens[model] - frame);
  }
}

/** @type {{ kind: string, text: string, tokens: number[] }[]} */
const labelled = process.argv[3] ? JSON.parse(readFileSync(process.argv[3], "utf8")) : [];
for (const { kind, text, tokens } of labelled) {
  for (const [n, { model }] of MODELS.entries()) {
    note(`ctok counts, ${kind}, ${model}`, await countTokens(text, { model }), tokens[n] ?? NaN);
  }
}

const memory = await openMemory({ name: "bench", store: memoryStore(), budget: 1e6 });
for (const [n, row] of records("requests/anthropic_recorded.jsonl.gz").entries()) {
  if (row.kind !== "text" && row.kind !== "tools") continue;
  const { trace } = await memory.thread(`t${n}`).prepare(row.request, { format: "anthropic", record: false });
  const size = row.total_input_tokens < 1000 ? "under" : "from";
  note(`whole requests, ${row.kind}, ${size} 1,000 tokens`, trace.tokens, row.total_input_tokens);
}
await memory.close();

/** @param {number[]} values @param {number} share */
const quantile = (values, share) =>
  Number(values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]?.toFixed(1));
const summary = (/** @type {number[]} */ values) => ({
  cases: values.length,
  "median error %": quantile(values.map(Math.abs), 0.5),
  "lowest %": quantile(values, 0),
  "highest %": quantile(values, 1),
  "more than 8% under": values.filter((value) => value < -8).length,
});
console.table(Object.fromEntries([...errors].sort().map(([name, values]) => [name, summary(values)])));

const english = records("rules/ifeval_verdicts.jsonl.gz").map((row) => row.response);
const chinese = records("topics/crosswoz_zh.json.gz").map((chat) => chat.join("\n"));
for (const [name, texts] of Object.entries({ english, chinese })) {
  let best = Infinity;
  for (let round = 0; round < 7; round++) {
    const start = performance.now();
    for (const text of texts) await countTokens(text, { model: "claude-opus-5" });
    best = Math.min(best, performance.now() - start);
  }
  console.log(`${name}: ${(Buffer.byteLength(texts.join("")) / best / 1000).toFixed(0)} MB/s`);
}
