// npm run eval: does a model keep its rules better through Kedge than through a sliding window?
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Failure, main } from "../../scripts/lib/run.mjs";
import { CASES, questions } from "./cases.mjs";
import { APIS, resumable } from "./model.mjs";
import { ARMS, play } from "./play.mjs";
import { chart, table } from "./report.mjs";
import { RULES } from "./script.mjs";

const BY_NAME = Object.fromEntries(RULES.map((rule) => [rule.name, rule]));
const USAGE = `npm run eval -- --url URL --model NAME [options]
  --url         the API's base, such as http://127.0.0.1:8080/v1; EVAL_API_KEY holds its key, if it needs one
  --api         ${Object.keys(APIS).join(" or ")} (openai)
  --cases       any of ${Object.keys(CASES)} (all)
  --rules       any of ${Object.keys(BY_NAME)} (all)
  --arms        any of ${Object.keys(ARMS)} (both)
  --questions   answers judged for each case, rule and arm (16)
  --budget      tokens of each request (320)
  --max-tokens  tokens of each answer (256)
  --extra       JSON added to each request, such as {"temperature":0}
  --out         the folder for results (eval-results). A run goes on from the answers that it finds there`;

/**
 * @template T
 * @param {Record<string, T>} all
 * @param {string | undefined} names
 * @returns {[string, T][]}
 */
function chosen(all, names) {
  return (names?.split(",") ?? Object.keys(all)).map((name) => {
    const found = all[name];
    if (!found) throw new Failure(`"${name}" is not one of ${Object.keys(all).join(", ")}.`);
    return [name, found];
  });
}

function readOptions() {
  const names = ["url", "model", "api", "cases", "rules", "arms", "questions", "budget", "max-tokens", "extra", "out"];
  try {
    const options = Object.fromEntries(names.map((name) => [name, { type: /** @type {const} */ ("string") }]));
    const { values } = parseArgs({ options });
    const { url, model: name, api = "openai", out = "eval-results", extra = "{}" } = values;
    if (!url || !name) throw new Error("--url and --model are required");
    /** @type {(option: string, fallback: number) => number} */
    const count = (option, fallback) => {
      const value = Number(values[option] ?? fallback);
      if (!Number.isInteger(value) || value < 1) throw new Error(`--${option} takes a positive whole number`);
      return value;
    };
    const connect = APIS[api];
    if (!connect) throw new Error(`There is no API "${api}"`);
    const apiKey = process.env.EVAL_API_KEY ?? "unused";
    return {
      model: connect({ url, name, apiKey, maxTokens: count("max-tokens", 256), extra: JSON.parse(extra) }),
      cases: chosen(CASES, values.cases),
      rules: chosen(BY_NAME, values.rules),
      arms: chosen(ARMS, values.arms),
      asked: questions(count("questions", 16)),
      budget: count("budget", 320),
      url,
      out,
    };
  } catch (error) {
    throw new Failure(`${error instanceof Error ? error.message : error}\n\n${USAGE}`);
  }
}

await main(async () => {
  const { cases, rules, arms, asked, budget, url, out, ...given } = readOptions();
  mkdirSync(out, { recursive: true });
  const model = resumable(given.model, join(out, "answers.jsonl"));
  /** @type {import("./report.mjs").Row[]} */
  const rows = [];
  for (const [name, { about, chat }] of cases) {
    for (const [arm, open] of arms) {
      for (const [, rule] of rules) {
        const trials = await play(chat(rule, asked), rule, await open(model, budget), model).catch((error) => {
          throw new Failure(`The chat with ${url} failed: ${error.message}`);
        });
        rows.push(...trials.map((trial) => ({ case: name, rule: rule.name, arm, ...trial })));
        console.error(`${name}, ${arm}, ${rule.name}: ${trials.filter((trial) => trial.kept).length}/${trials.length}`);
      }
    }
    const own = rows.filter((row) => row.case === name);
    if (own.some((row) => row.turn !== own[0]?.turn)) writeFileSync(join(out, `${name}.svg`), chart(own, about));
  }
  writeFileSync(join(out, "trials.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  console.log(`${table(rows)}\n\nThe answers and the decay curves are in ${out}.`);
});
