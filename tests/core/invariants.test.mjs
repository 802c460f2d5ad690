// Generated histories, with tools, thinking, edits, retries, forgetting and reopening.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { memoryStore, openMemory } from "kedge";
import { canonical, Chat, filler, FORMATS, listOf, textOf } from "../support/chat.mjs";

const RULE = "Never use the word banana.";
const turn = fc.record({
  words: fc.integer({ min: 1, max: 50 }),
  rounds: fc.array(fc.integer({ min: 1, max: 2 }), { maxLength: 2 }),
  thinking: fc.boolean(),
  unrecorded: fc.boolean(),
  breaks: fc.boolean(),
});
const action = fc.oneof(
  { weight: 8, arbitrary: turn.map((turn) => ({ turn })) },
  { weight: 2, arbitrary: fc.record({ turn, editBack: fc.integer({ min: 1, max: 3 }) }) },
  { weight: 1, arbitrary: fc.record({ turn, regenerate: fc.constant(true) }) },
  { weight: 3, arbitrary: fc.constantFrom({ reopen: true }, { remember: true }, { forget: true }) },
);

/** The list without its anchors and Anthropic's marks, and without thinking, which a broken rule may strip. */
const lasting = (request) =>
  listOf(request).map(
    (item) => textOf(item).replace(/\s*\[Kedge rules[^]*/, "") + canonical(item.tool_call_id ?? item.call_id ?? ""),
  );

for (const format of FORMATS) {
  test(`${format}: the design's invariants hold`, async () => {
    const property = fc.asyncProperty(
      fc.array(action, { minLength: 5, maxLength: 22 }),
      fc.integer({ min: 500, max: 2500 }),
      async (actions, budget) => {
        const store = memoryStore();
        let memory = await openMemory({ store });
        await memory.pin(RULE, { check: { forbid: ["banana"] } });
        const chat = new Chat(memory.thread("t"), format, { budget, fields: { system: "Be exact." } });
        let [serial, starts, previous] = [0, [], undefined];

        const check = async ({ request, trace }) => {
          assert.ok(
            textOf(
              listOf(request).findLast((item) => item.role === "user" && item.content[0].type !== "tool_result"),
            ).includes(RULE),
          );
          assert.ok(trace.overBudget || trace.tokens - trace.documentTokens <= budget + 1);
          if (previous && !trace.cut) assert.deepEqual(lasting(request).slice(0, previous.length), previous);
          previous = lasting(request);
          assert.equal(JSON.stringify((await chat.prepare()).request), JSON.stringify(request), "a retry differs");
          assert.deepEqual((await chat.thread.messages()).slice(0, chat.history.length), chat.history);
        };

        for (const { turn, editBack, regenerate, reopen, remember, forget } of actions) {
          serial++;
          if (reopen) {
            await memory.close();
            memory = await openMemory({ store });
            chat.thread = memory.thread("t");
          }
          if (remember) await memory.remember("harbour ledger", `number ${serial}`);
          if (forget) for (const fact of await memory.facts()) await memory.forget(fact.id);
          if (!turn) continue;
          const back = regenerate ? 1 : (editBack ?? 0);
          const branches = back > 0 && starts.length > back;
          if (branches) {
            chat.history.length = starts.at(-back) + (regenerate ? 1 : 0);
            starts = starts.slice(0, regenerate ? undefined : -back);
            previous = undefined;
          }
          if (branches && regenerate) await chat.prepare();
          else {
            starts.push(chat.history.length);
            await check(await chat.ask(filler(serial, turn.words)));
          }
          const { thinking, unrecorded } = turn;
          for (const [round, width] of turn.rounds.entries()) {
            const ids = Array.from({ length: width }, (_, at) => `c${serial}-${round}-${at}`);
            await chat.answer({ calls: ids.map((id) => ({ id, name: "look", input: {} })), thinking, unrecorded });
            await check(await chat.results(ids.map((id) => ({ id, content: filler(serial, 30) }))));
            if (thinking && format === "anthropic")
              assert.match(JSON.stringify(chat.last.request.messages.at(-2)), /signature/);
          }
          await chat.answer({
            text: `${filler(serial + 500, 25)}${turn.breaks ? " banana" : ""}`,
            thinking,
            unrecorded,
          });
        }
        await chat.ask("Last");
        assert.deepEqual(await chat.thread.messages(), chat.history);
        await memory.close();
      },
    );
    await fc.assert(property, {
      seed: 20270102,
      endOnFailure: !process.env.KEDGE_RUNS,
      numRuns: Number(process.env.KEDGE_RUNS ?? 25),
    });
  });
}
