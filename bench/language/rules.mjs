// On IFEval: how often the verdicts of `check` agree with the official checker's, and how many rules and
// facts are wrongly learned from its one-off prompts.

import { memoryStore, openMemory } from "kedge";
import { records, showMisses, Tally } from "./data.mjs";

/** @type {Record<string, (arguments_: any) => import("kedge").Check | false>} */
const CHECKS = {
  forbidden_words: ({ forbidden_words }) => ({ forbid: forbidden_words }),
  existence: ({ keywords }) => ({ require: keywords }),
  no_comma: () => ({ forbid: [","] }),
  end_checker: ({ end_phrase }) => ({ endsWith: end_phrase }),
  number_words: ({ relation, num_words }) => relation === "less than" && { maxWords: num_words - 1 },
  json_format: () => ({ format: "json" }),
  quotation: () => ({ pattern: /^\s*".*"\s*$/s }),
  title: () => ({ pattern: /<<[^\n]*\S[^\n]*>>/ }),
};

const format = "openai-chat";
const ask = (/** @type {string} */ content) => ({ model: "local", messages: [{ role: "user", content }] });
const tally = new Tally();
const cases = records("rules/ifeval_verdicts.jsonl.gz");

for (const { instruction_id_list: ids, kwargs, follow_instruction_list: followed, response } of cases) {
  for (const [index, id] of ids.entries()) {
    const kind = id.split(":").at(-1);
    const check = CHECKS[kind]?.(kwargs[index]);
    if (!check) continue;
    const memory = await openMemory({ store: memoryStore() });
    const thread = memory.thread("check");
    await thread.pin(kind, { check });
    await thread.prepare(ask("Go ahead."), { format });
    const message = { role: "assistant", content: response };
    const { violations } = await thread.record({ choices: [{ message, finish_reason: "stop" }] });
    const agrees = (violations.length === 0) === followed[index];
    for (const name of [kind, "all kinds"]) tally.add(`agreement: ${name}`, agrees);
    if (showMisses && !agrees) console.log(check, violations, JSON.stringify(response.slice(-80)));
    await memory.close();
  }
}

for (const prompt of new Set(cases.map(({ prompt }) => prompt))) {
  const memory = await openMemory({ store: memoryStore() });
  await memory.thread("one-off").prepare(ask(prompt), { format });
  const [rules, facts] = [await memory.rules(), await memory.facts()];
  tally.add("learned per prompt: rules", rules.length);
  tally.add("learned per prompt: rules and facts", rules.length + facts.length);
  if (showMisses) for (const { text } of rules) console.log(`rule: ${text}`);
  await memory.close();
}
tally.print();
