// node bench/tokens-openai.mjs <data folder>: OpenAI counts beside the npm tokenizers, on o200k_base.
// Each library runs in a process of its own, several times, and its best figures are kept. Times are
// processor time, so that other work on the machine matters less.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { records } from "./language/data.mjs";

const RUNS = 3;

/** @type {Record<string, () => Promise<(text: string) => number | Promise<number>>>} */
const libraries = {
  async kedge() {
    const { countTokens } = await import("kedge");
    return (text) => countTokens(text, { model: "gpt-5" });
  },
  async "gpt-tokenizer"() {
    const { countTokens } = await import("gpt-tokenizer/encoding/o200k_base");
    return (text) => countTokens(text);
  },
  async "ai-tokenizer"() {
    const { default: Tokenizer } = await import("ai-tokenizer");
    const tokenizer = new Tokenizer(await import("ai-tokenizer/encoding/o200k_base"));
    return (text) => tokenizer.count(text);
  },
  async tiktoken() {
    const encoding = (await import("tiktoken")).get_encoding("o200k_base");
    return (text) => encoding.encode_ordinary(text).length;
  },
};

function milliseconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** @param {string} name */
async function measure(name) {
  /** @type {(chats: string[][]) => string[]} */
  const whole = (chats) => chats.map((chat) => chat.join("\n"));
  const sets = {
    English: records("rules/ifeval_verdicts.jsonl.gz").map((row) => row.response),
    Chinese: whole([
      ...Object.values(records("topics/kdconv_zh.json.gz")).flat(),
      ...records("topics/crosswoz_zh.json.gz"),
    ]),
  };
  const before = performance.now();
  const count = await libraries[name]?.();
  if (!count) throw new Error(`${name} is not a library of this benchmark`);
  await count("Hello");
  /** @type {Record<string, number>} */
  const figures = { "start ms": performance.now() - before, tokens: 0 };
  for (const [language, texts] of Object.entries(sets)) {
    // A tenth of the texts warm the compiler. The rest are then counted twice, since most libraries cache.
    for (const text of texts.filter((_, n) => n % 10 === 0)) await count(text);
    const fresh = texts.filter((_, n) => n % 10 !== 0);
    for (const pass of ["new", "repeated"]) {
      const start = milliseconds();
      for (const text of fresh) figures.tokens = (figures.tokens ?? 0) + (await count(text));
      const time = milliseconds() - start;
      figures[`${language} ${pass} MB/s`] = Buffer.byteLength(fresh.join("")) / time / 1000;
    }
  }
  return figures;
}

const [script = "", data = "", library] = process.argv.slice(1);
if (library) {
  console.log(JSON.stringify(await measure(library)));
} else {
  const table = Object.keys(libraries).map((name) => {
    const run = () => JSON.parse(execFileSync(process.execPath, [script, data, name], { encoding: "utf8" }));
    const runs = Array.from({ length: RUNS }, run);
    const best = (/** @type {string} */ key) =>
      (key.endsWith("MB/s") ? Math.max : Math.min)(...runs.map((run) => run[key]));
    return [name, Object.fromEntries(Object.keys(runs[0]).map((key) => [key, Number(best(key).toFixed(1))]))];
  });
  console.table(Object.fromEntries(table));
  const module = readFileSync(new URL("../pkg/openai/kedge_bg.wasm", import.meta.url));
  console.log(`Kedge's module, with both vocabularies: ${(gzipSync(module).length / 1e6).toFixed(2)} MB gzipped`);
}
