// Replays every turn of the tau-bench airline transcripts at a small budget, in every format, against a
// stand-in that enforces the providers' rules. Anthropic's answers carry thinking signed over their prefix.
//
//   node tests/replay/tau-bench.mjs <data folder>
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { memoryStore, openMemory } from "kedge";
import { Chat, FORMATS } from "../support/chat.mjs";
import { GeminiChat } from "../support/gemini.mjs";

const RULE = "Never promise a refund.";
const transcripts = JSON.parse(gunzipSync(readFileSync(join(process.argv[2], "requests/tau_bench_airline.json.gz"))));

for (const format of [...FORMATS, "gemini"]) {
  const tally = { requests: 0, invalid: 0, withoutRule: 0, cuts: 0, overBudget: 0, thinkingKept: 0 };
  for (const {
    traj: [system, ...messages],
  } of transcripts) {
    const memory = await openMemory({ store: memoryStore(), budget: 3500 });
    await memory.pin(RULE);
    const thread = memory.thread("t");
    const chat =
      format === "gemini"
        ? new GeminiChat(thread, system.content)
        : new Chat(thread, format, { fields: { system: system.content } });
    for (const message of messages) {
      if (message.role === "assistant") {
        const calls = (message.tool_calls ?? []).map(({ id, function: call }) => ({
          id,
          name: call.name,
          input: JSON.parse(call.arguments),
        }));
        await chat.answer({ text: message.content ?? undefined, calls, thinking: true });
        continue;
      }
      const sending =
        message.role === "user"
          ? chat.ask(message.content)
          : chat.results([{ id: message.tool_call_id, content: message.content }]);
      await sending.catch((error) => (tally.invalid++, console.error(error.message)));
      const { request, trace } = chat.last;
      tally.requests++;
      tally.withoutRule += !JSON.stringify(request).includes(RULE);
      tally.cuts += trace.cut;
      tally.overBudget += trace.overBudget;
      tally.thinkingKept += /"signature"|"thoughtSignature"|"reasoning"/.test(JSON.stringify(request));
    }
    await memory.close();
  }
  console.log(format, tally);
}
