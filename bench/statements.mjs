// What is kept of single messages, and what of it reaches later requests.
//
//   node bench/statements.mjs <data folder> [bench/talk/clauses-2.json] [--misses]
import { readFileSync } from "node:fs";
import { records, showMisses, Tally } from "./language/data.mjs";
import { Chats } from "./talk/chats.mjs";

/** @typedef {Record<"facts" | "passing" | "lasting" | "limited" | "once", string[]>} Messages */
/** @typedef {Messages & { details: { said: string, later: string, need: string }[] }} Batch */

const file = process.argv.slice(3).find((name) => name.endsWith(".json"));
/** @type {Batch} */
const batch = JSON.parse(readFileSync(file ?? new URL("talk/clauses-2.json", import.meta.url), "utf8"));
const tally = new Tally();
const chats = await Chats.open();
let scopes = 0;

/** @param {string} name @param {boolean} result @param {boolean} wanted @param {string} text */
function count(name, result, wanted, text) {
  tally.add(name, result);
  if (showMisses && result !== wanted) console.log(`${name}: ${result ? "yes" : "no"}: ${text.slice(0, 200)}`);
}

/** Says a message in a scope of its own, and gives what that taught. @param {string} text */
async function taughtBy(text) {
  const [scope, { memory }] = [String(++scopes), chats];
  await chats.play(scope, [[text, "All right."]], { scope });
  const [statements, facts] = [await memory.statements({ scope }), await memory.facts({ scope })];
  const rules = (await memory.rules()).filter((rule) => rule.scope === scope);
  return { scope, statements: statements.length, facts: facts.length, rules: rules.length };
}

/** What a new chat in that scope is given. @param {string} scope @param {string} text */
const given = (scope, text) => chats.play(`${scope} later`, [[text, "All right."]], { scope });

/** What a request holds of its first message once a cut has dropped that. @param {string} first */
async function afterACut(first) {
  const filler = "The tide came in slowly over the flats, and the birds went inland. ".repeat(12);
  /** @type {[string, string][]} */
  const turns = Array.from({ length: 30 }, (_, n) => [`Tell me more about estuaries, part ${n}.`, filler]);
  const scope = String(++scopes);
  return chats.play(scope, [[first, "All right."], ...turns], { scope, budget: 4000 });
}

/** Whether `text` holds a run of 24 letters of `source`, or all of a shorter one. @param {string} text @param {string} source */
function quotes(text, source) {
  const [all, letters] = [text, source].map((words) => words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ""));
  const length = Math.min(/\p{sc=Han}/u.test(source) ? 8 : 24, letters?.length ?? 0);
  return [...(letters ?? "")].some(
    (_, at) => at + length <= (letters?.length ?? 0) && all?.includes(letters?.slice(at, at + length) ?? ""),
  );
}

for (const text of batch.facts) {
  const { statements, facts } = await taughtBy(text);
  count("everyday facts kept", statements + facts > 0, true, text);
}
for (const text of batch.passing) {
  const { statements, facts } = await taughtBy(text);
  count("passing remarks kept", statements + facts > 0, false, text);
}
for (const kind of /** @type {const} */ (["lasting", "limited", "once"])) {
  for (const text of batch[kind]) {
    const { scope, rules } = await taughtBy(text);
    count(`instructions, ${kind}: a rule`, rules > 0, kind !== "once", text);
    count(
      `instructions, ${kind}: reach the next chat`,
      (await given(scope, "Why is the sky blue?")) !== "",
      kind === "lasting",
      text,
    );
  }
}
for (const text of batch.limited)
  count("instructions, limited: restated after a cut", quotes(await afterACut(text), text), true, text);
for (const { said, later, need } of batch.details) {
  const added = await given((await taughtBy(said)).scope, later);
  count(
    "a detail reaches a request that depends on it",
    new RegExp(need, "i").test(added),
    true,
    `${said} // ${later}`,
  );
}

// The reader is fitted on the even prompts of both sets.
for (const { prompt } of records("rules/standing_prompts_zh.json.gz").filter((_, at) => at % 2 === 1)) {
  const whole = prompt.replace(/\s|>/g, "");
  tally.add("Chinese role prompts, whole after a cut", (await afterACut(prompt)).replace(/\s|>/g, "").includes(whole));
}
const prompts = [...new Set(records("rules/ifeval_verdicts.jsonl.gz").map(({ prompt }) => String(prompt)))];
for (const prompt of prompts.filter((_, at) => at % 2 === 1)) {
  const { statements, facts, rules } = await taughtBy(prompt);
  tally.add("IFEval: facts and rules a prompt", facts + rules);
  tally.add("IFEval: statements a prompt", statements);
}
// A tenth of the 500 pairs of speakers are held out of the fit.
for (const chat of records("facts/msc_persona_turns.jsonl.gz").filter((_, at) => at % 500 < 50)) {
  /** @type {{ speaker: string, text: string, persona: string | null }[]} */
  const turns = chat;
  for (const speaker of new Set(turns.map((turn) => turn.speaker))) {
    const [scope, { memory }] = [String(++scopes), chats];
    const roleOf = (/** @type {string} */ name) => (name === speaker ? "user" : "assistant");
    const messages = turns.map((turn) => /** @type {const} */ ({ role: roleOf(turn.speaker), content: turn.text }));
    const ids = await memory.thread(scope, { scope }).add(messages);
    const facts = await memory.facts({ scope });
    const cited = JSON.stringify([(await memory.statements({ scope })).map(({ message }) => message), facts]);
    for (const [at, turn] of turns.entries()) {
      const isKept = cited.includes(ids[at] ?? "none");
      if (turn.speaker === speaker && turn.persona) tally.add("MSC: turns with a fact that are kept", isKept);
      if (turn.speaker === speaker && isKept) tally.add("MSC: kept turns that have a fact", Boolean(turn.persona));
    }
  }
}
await chats.memory.close();
tally.print();
