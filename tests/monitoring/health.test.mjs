import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore } from "kedge";
import { chat, heard, open } from "./support.mjs";

const JSON_ANSWER = '{"ok":true}';

test("an empty vault has measured nothing", async (t) => {
  const recovery = { interruptions: 0, recovered: 0, rate: null };
  const nothing = { answers: 0, adherence: null, rules: [], decay: [], turnsToFollow: null, recovery, worst: [] };
  assert.deepEqual(await (await open(t)).health(), nothing);
});

test("adherence is counted by rule and by turn, and a rule with no check is never kept", async (t) => {
  const memory = await open(t);
  await memory.pin("Always answer in JSON.");
  await memory.pin("Address the customer by surname.");
  assert.deepEqual(
    (await memory.health()).rules.map((rule) => rule.status),
    ["untested", "unchecked"],
  );
  for (const [id, answers] of Object.entries({ a: ["No.", JSON_ANSWER, "No."], b: [JSON_ANSWER, JSON_ANSWER] })) {
    const say = chat(memory.thread(id));
    for (const [at, answer] of answers.entries()) await say(`Is order ${at} ready?`, answer);
  }
  const { answers, adherence, rules, decay, turnsToFollow } = await memory.health();
  assert.deepEqual({ answers, adherence, turnsToFollow }, { answers: 5, adherence: 0.6, turnsToFollow: 2 });
  assert.deepEqual(
    rules.map(({ status, checked, adherence }) => [status, checked, adherence]),
    [
      ["kept", 5, 0.6],
      ["unchecked", 0, null],
    ],
  );
  assert.deepEqual(
    decay.map(({ turn, adherence }) => [turn, adherence]),
    [
      [1, 0.5],
      [2, 1],
      [3, 0],
    ],
  );
  assert.equal((await memory.health({ thread: "b" })).adherence, 1);
});

test("the three rules broken most come with their causes, after a restart too", async (t) => {
  const options = { store: memoryStore(), key: new Uint8Array(32) };
  const memory = await open(t, options);
  for (const word of ["alpha", "beta", "gamma", "delta"]) await memory.pin(`Never say "${word}".`);
  const say = chat(memory.thread("a"));
  for (const [at, answer] of ["alpha delta", "alpha beta", "alpha beta gamma", "alpha beta", "alpha gamma"].entries())
    await say(`Line ${at}?`, answer);
  await memory.close();
  const { worst } = await (await open(t, options)).health();
  assert.deepEqual(
    worst.map(({ reason }) => reason),
    ['contains "alpha"', 'contains "beta"', 'contains "gamma"'],
  );
  assert.deepEqual(
    worst.slice(0, 2).map(({ cause }) => cause),
    ["never_followed", "imitation"],
  );
  assert.ok(worst.every(({ explanation }) => explanation.length > 20));
});

test("rules that cannot both be kept are named as a conflict", async (t) => {
  const memory = await open(t);
  await memory.pin("Always answer in JSON.");
  await memory.pin("Always answer in a table.");
  await chat(memory.thread("a"))("Is it ready?", JSON_ANSWER);
  assert.deepEqual(
    (await memory.health()).worst.map(({ text, cause }) => [text, cause]),
    [["Always answer in a table.", "conflict"]],
  );
});

test("recovery is measured on the first answer after an interruption", async (t) => {
  const memory = await open(t);
  const say = chat(memory.thread("a"), "Always answer in JSON.");
  const paste = (nth) => `Check ledger ${nth}:\n${"Rent was paid on time. ".repeat(100)}`;
  await say("Check my ledger.", JSON_ANSWER);
  await say(paste(1), "It is fine.");
  await say(paste(2), JSON_ANSWER);
  const { recovery, worst } = await memory.health();
  assert.deepEqual(recovery, { interruptions: 2, recovered: 1, rate: 0.5 });
  assert.equal(worst[0].cause, "interruption");
});

test("three low turns running raise one alert, with what was in force", async (t) => {
  const memory = await open(t);
  const alerts = heard(memory, "alert");
  await memory.remember("plan", "gold");
  const say = chat(memory.thread("a"), "You are a billing agent. Never say 尽快.");
  const counts = [];
  for (const [at, answer] of ["尽快", "好", "尽快", "尽快", "尽快", "尽快"].entries()) {
    await say(`When is refund ${at} due?`, answer);
    counts.push(alerts.length);
  }
  assert.deepEqual(counts, [0, 0, 0, 0, 1, 1]);
  const [{ thread, adherence, anchors, snapshot, facts, violations }] = alerts;
  assert.deepEqual([thread, adherence, facts[0].value, violations[0].reason], ["a", 0, "gold", 'contains "尽快"']);
  assert.match(anchors.join(), /Never say 尽快/);
  assert.match(snapshot.role, /billing agent/);
});

test("a forgotten thread leaves nothing in health", async (t) => {
  const memory = await open(t);
  await chat(memory.thread("a"))('From now on, never say "zebra".', "zebra");
  assert.equal((await memory.health()).worst.length, 1);
  await memory.forget("a");
  assert.doesNotMatch(JSON.stringify(await memory.health()), /zebra/);
});

test("a broken rule comes first, with its check spelled out until the slip is some turns back", async (t) => {
  const memory = await open(t);
  await memory.pin('Never say "maybe".');
  await memory.pin("Always answer in JSON.");
  const say = chat(memory.thread("a"));
  assert.doesNotMatch((await say("Is order 0 ready?", "Yes.")).last, /You must|Start your answer/);
  assert.match(
    (await say("Is order 1 ready?", JSON_ANSWER)).last,
    /You must follow.*\n- Always answer in JSON\. .*Start your answer with \{\n.*\n- Never say/,
  );
  const later = [];
  for (let order = 2; order < 7; order++) later.push((await say(`Is order ${order} ready?`, JSON_ANSWER)).last);
  assert.match(later[0], /Never say.*\n.*Start your answer/);
  assert.doesNotMatch(later.at(-1), /Start your answer/);
});

test("slips in a history that Kedge has not seen before also get the check spelled out", async (t) => {
  const messages = [
    ["system", "Always answer in JSON."],
    ["user", "Ready?"],
    ["assistant", "Yes."],
    ["user", "Sure?"],
  ];
  const request = { model: "local", messages: messages.map(([role, content]) => ({ role, content })) };
  const prepared = await (await open(t)).thread("a").prepare(request, { format: "openai-chat" });
  assert.match(prepared.request.messages.at(-1).content, /Start your answer with \{/);
});

test("an answer far from the role fails a similarity check", async (t) => {
  const memory = await open(t);
  const role = "You are a travel agent who plans trips, flights and hotels.";
  await memory.pin(role, { check: { similarity: 0.2 } });
  const say = chat(memory.thread("a"));
  assert.deepEqual(
    (await say("Lisbon?", "Book a morning flight to Lisbon and a hotel near the old town for your holiday."))
      .violations,
    [],
  );
  const { violations } = await say(
    "And?",
    "Declare the pointer as const, then recompile the kernel module with debug symbols.",
  );
  assert.match(violations[0].reason, /similarity of -?\d+% .* under 20%/);
  await say("Thanks.", "OK.");
  assert.equal((await memory.health()).rules[0].checked, 2, "an answer too short to judge gets no verdict");
  await assert.rejects(memory.pin(role, { check: { similarity: 2 } }), {
    code: "invalid_argument",
    message: /similarity/,
  });
});

test("the first request after a restart, or on another device, has the rules and the snapshot", async (t) => {
  const options = { store: memoryStore(), key: new Uint8Array(32) };
  const memory = await open(t, options);
  await memory.pin('Never say "maybe".');
  const cases = [
    [
      "You are a tax adviser.",
      "From now on, always answer in a table.",
      /table/,
      "Work out the deduction for my home office.",
    ],
    [
      "You are a chef.",
      "From now on, keep answers under 40 words.",
      /40 words/,
      "Plan a vegetarian dinner for six guests.",
    ],
    ["你是一名法律顾问。", "以后回答都不要说“尽快”。", /尽快/, "帮我检查租房合同的违约条款。"],
  ];
  for (const [at, [system, rule, , task]] of cases.entries()) {
    const say = chat(memory.thread(`t${at}`), system);
    await say(rule, "OK");
    await say(task, "Done.");
  }
  const file = await memory.export({ plaintext: true });
  await memory.close();
  const [restarted, other] = [await open(t, options), await open(t)];
  await other.import(file);
  for (const device of [restarted, other]) {
    for (const [at, [system, , rule, task]] of cases.entries()) {
      const { trace, last } = await chat(device.thread(`t${at}`))("Go on.", "OK");
      const rules = trace.added
        .filter(({ kind }) => kind === "rule")
        .map(({ text }) => text)
        .join();
      assert.match(rules, rule);
      assert.match(rules, /maybe/);
      for (const part of [task.slice(0, -1), system.slice(-5, -1)])
        assert.ok(last.includes(part), `${part} in ${last}`);
    }
  }
});
