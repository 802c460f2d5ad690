// Whether a stated preference reaches a later question, and how much is learned or sent that should not be.
// Usage: node bench/facts.mjs <data folder>
import { createReadStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createGunzip, gunzipSync } from "node:zlib";
import { countTokens, memoryStore, openMemory } from "kedge";

/**
 * @typedef {{ preference: string, question: string, topic: string }} Case
 * @typedef {{ role: "user" | "assistant", content: string }} Message
 * @typedef {import("kedge").Memory} Memory
 */

const OTHERS = 40;
const FILLER = 600;
const MODEL = "claude-sonnet-5-6";

const [data] = process.argv.slice(2);
if (!data) throw new Error("Usage: node bench/facts.mjs <data folder>");
/** @param {string} name */
const read = (name) => gunzipSync(readFileSync(join(data, name))).toString();

/** LongMemEval's conversations, each once. @returns {AsyncGenerator<Message[]>} */
async function* conversations() {
  const input = createReadStream(join(data ?? "", "recall/longmemeval_s.jsonl.gz")).pipe(createGunzip());
  for await (const line of createInterface({ input })) yield* JSON.parse(line).haystack_sessions;
}

/** Sends a message in a new thread, and returns what Kedge added to it. @param {Memory} memory @param {string} content @param {boolean} record */
async function say(memory, content, record) {
  const body = { model: MODEL, max_tokens: 100, messages: [{ role: "user", content }] };
  const { request, trace } = await memory.thread(crypto.randomUUID()).prepare(body, { format: "anthropic", record });
  const sent = /** @type {string | { text: string }[]} */ (request.messages[0]?.content);
  const text = (typeof sent === "string" ? sent : sent.map((block) => block.text).join("")).replace(content, "");
  return { text, facts: trace.added.filter((addition) => addition.kind === "fact").map((addition) => addition.text) };
}

/** Statements are quoted one by one, so marks are left out of the comparison. @param {string} text */
const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
/** @param {boolean[]} values */
const share = (values) => `${(100 * mean(values.map(Number))).toFixed(1)}%`;

const cases = /** @type {Case[]} */ (JSON.parse(read("rules/prefeval_explicit.json.gz")));
const prompts = [
  ...new Set(
    read("rules/ifeval_verdicts.jsonl.gz")
      .trim()
      .split("\n")
      .map((line) => String(JSON.parse(line).prompt)),
  ),
];
const filler = conversations();
/** @type {{ held: boolean, sent: boolean, asFact: boolean, tokens: number }[]} */
const results = [];
/** @type {number[]} */
const stray = [];

// Vault `n` takes every `vaults`-th case, so each holds all topics, and is topped up from the next.
const vaults = Math.ceil(cases.length / (OTHERS + 1));
for (let n = 0; n < vaults; n++) {
  const memory = await openMemory({ store: memoryStore() });
  /** @param {number} vault */
  const casesOf = (vault) => [...cases.entries()].filter(([at]) => at % vaults === vault % vaults);
  for (const [, { preference }] of [...casesOf(n), ...casesOf(n + 1)].slice(0, OTHERS + 1))
    await say(memory, preference, true);
  for (let added = 0; added < FILLER;) {
    const messages = /** @type {Message[]} */ ((await filler.next()).value).slice(0, FILLER - added);
    await memory.thread(crypto.randomUUID()).add(messages.map(({ role, content }) => ({ role, content })));
    added += messages.length;
  }
  for (const [at, { preference, question }] of casesOf(n)) {
    const { text, facts } = await say(memory, question, false);
    const holds = (/** @type {string} */ added) => letters(added).includes(letters(preference));
    const [sent, asFact] = [holds(text), facts.some(holds)];
    results.push({ held: at % 2 === 1, sent, asFact, tokens: await countTokens(text, { model: MODEL }) });
    if (!sent && at % 2 === 0 && process.env["MISSES"]) console.log(`${preference}\n  ${question}`);
  }
  for (const prompt of prompts.filter((_, at) => at % vaults === n))
    stray.push((await say(memory, prompt, false)).facts.length);
  await memory.close();
}
await filler.return(undefined);

for (const held of [false, true]) {
  const part = results.filter((result) => result.held === held);
  console.log(
    `PrefEval, ${held ? "odd cases (held out)" : "even cases (tuned on)"}, ${part.length}: sent ${share(part.map((result) => result.sent))}, ` +
      `as a fact ${share(part.map((result) => result.asFact))}, ${mean(part.map((result) => result.tokens)).toFixed(0)} tokens added`,
  );
}
console.log(
  `IFEval prompts asked of those vaults: ${share(stray.map(Boolean))} get a fact, ${mean(stray).toFixed(2)} facts on average`,
);

let learned = { facts: 0, review: 0, rules: 0 };
for (const prompt of prompts) {
  const memory = await openMemory({ store: memoryStore() });
  await say(memory, prompt, true);
  const [facts, review, rules] = await Promise.all([memory.facts(), memory.review(), memory.rules()]);
  learned = {
    facts: learned.facts + facts.length,
    review: learned.review + review.length,
    rules: learned.rules + rules.length,
  };
  await memory.close();
}
const rates = Object.entries(learned).map(([name, count]) => `${((100 * count) / prompts.length).toFixed(1)} ${name}`);
console.log(`Learned per 100 of IFEval's ${prompts.length} prompts: ${rates.join(", ")}`);
