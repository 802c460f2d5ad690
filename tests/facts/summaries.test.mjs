import assert from "node:assert/strict";
import { test } from "node:test";
import { assistant, Chat, filler, memoryFor, user } from "../support/chat.mjs";

const talk = (...texts) => texts.map((text, at) => (at % 2 ? assistant(text) : user(text)));

test("a theme leads down through stretches and turns to messages, and loses what is forgotten", async (t) => {
  const memory = await memoryFor(t);
  const [asked] = await memory
    .thread("a")
    .add(talk("How do I feed a sourdough starter with spelt?", "Feed the starter flour and water daily."));
  await memory.thread("b").add(talk("My Postgres query is slow.", "Add an index to the Postgres table."));
  await memory.thread("c").add(talk("Why is my sourdough loaf so dense?", "Your starter may be weak."));
  await memory.thread("d", { scope: "other" }).add(talk("Sourdough for the bakery.", "How many loaves?"));
  const themes = await memory.themes();
  assert.deepEqual(
    themes.map((theme) => theme.threads.toSorted()),
    [["a", "c"], ["b"]],
  );
  assert.match(themes[0].title, /sourdough/);
  const turn = themes[0].stretches.find((stretch) => stretch.thread === "a").turns[0];
  assert.ok(turn.text.includes("spelt") && turn.sources.includes(asked) && turn.at instanceof Date);
  assert.deepEqual(
    (await memory.themes({ scope: "other" })).map((theme) => theme.threads),
    [["d"]],
  );
  await memory.forget(asked);
  assert.doesNotMatch(JSON.stringify(await memory.themes()), /spelt/);
});

test("lines are short and masked, and keep an acknowledgement only as an answer", async (t) => {
  const thread = (await memoryFor(t)).thread("t");
  const key = `sk-ant-api03-${"a1B2".repeat(20)}`;
  await thread.add(
    talk(
      `Deploy with ${key} today.`,
      "要现在部署吗？",
      "好的",
      `${filler(1, 200)} Done.`,
      "Thanks!",
      "You're welcome.",
    ),
  );
  const lines = (await thread.summaries()).flatMap((stretch) => stretch.turns.map((turn) => turn.text));
  assert.equal(lines.length, 2);
  assert.match(lines[1], /^要现在部署吗？ → 好的/);
  assert.ok(lines.every((line) => [...line].length <= 120 && !line.includes("a1B2")));
});

test("a cut opens the window with the subjects that the app weights", async (t) => {
  const openingWith = async (subjects) => {
    const chat = new Chat((await memoryFor(t, { subjects })).thread("t"), "anthropic", { budget: 2500 });
    for (let turn = 0; ; turn++) {
      const { trace } = await chat.turn(
        turn === 2 ? "One invoice is late." : `We decided on Plan ${turn} for Lyon, ${filler(turn, 8)}`,
        filler(turn, 30),
      );
      if (trace.cut) return trace.opening;
    }
  };
  assert.match(await openingWith({ invoices: 5 }), /One invoice is late/);
  assert.doesNotMatch(await openingWith({ invoices: 0 }), /invoice/);
  await assert.rejects(memoryFor(t, { subjects: { invoices: -1 } }), { code: "invalid_argument" });
});
