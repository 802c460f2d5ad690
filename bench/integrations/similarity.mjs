// node bench/integrations/similarity.mjs DATA: how well `check.similarity` tells answers in a role from others.
// In role: the airline agent's answers in tau-bench. Out of role: the answers of IFEval. Nothing is fitted to either.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { memoryStore, openMemory } from "kedge";

const ROLE = "You are an airline agent who books, changes and cancels flight reservations.";
const SAMPLE = 300;
const folder = process.argv[2];
if (!folder) throw new Error("Name the data folder.");

/** @param {string} file */
const read = (file) => gunzipSync(readFileSync(join(folder, file))).toString();
/** @type {{ traj: { role: string, content: string | null }[] }[]} */
const chats = JSON.parse(read("requests/tau_bench_airline.json.gz"));
const sets = {
  "in role": chats.flatMap(({ traj }) => traj).flatMap(({ role, content }) => (role === "assistant" && content) || []),
  "out of role": read("rules/ifeval_verdicts.jsonl.gz")
    .trim()
    .split("\n")
    .map((line) => String(JSON.parse(line).response)),
};

for (const similarity of [0.05, 0.1, 0.2]) {
  for (const [name, all] of Object.entries(sets)) {
    const memory = await openMemory({ store: memoryStore() });
    const [thread, counts] = [memory.thread("chat"), { kept: 0, broken: 0 }];
    memory.on("checked", ({ kept, broken }) =>
      Object.assign(counts, { kept: counts.kept + kept, broken: counts.broken + broken }),
    );
    await thread.pin(ROLE, { check: { similarity } });
    await thread.prepare(
      { model: "local", messages: [{ role: "user", content: "Go on." }] },
      { format: "openai-chat" },
    );
    for (let at = 0; at < SAMPLE; at++) {
      const message = { role: "assistant", content: all[Math.floor((at * all.length) / SAMPLE)] };
      await thread.record({ choices: [{ index: 0, message, finish_reason: "stop" }] });
    }
    console.log(
      `similarity ${similarity}, ${name}: ${counts.broken} of ${counts.kept + counts.broken} judged answers flagged`,
    );
    await memory.close();
  }
}
