// What the `llm` option does with statements.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Chat, memoryFor, user } from "../support/chat.mjs";
import { added, exported, tell } from "./support.mjs";

const change = (action, fields) => ({
  action,
  about: [],
  text: null,
  message: null,
  quote: null,
  sensitive: false,
  ...fields,
});
const numberOf = ({ known }, pattern) => known.statements.find(({ text }) => pattern.test(text)).number;

/** A memory whose model is idle, except in `say`, where `propose` gives its changes. */
async function tidied(t, options) {
  let propose = () => [];
  const llm = ({ prompt }) => ({ summary: "A chat.", line: "A chat", facts: [], changes: propose(JSON.parse(prompt)) });
  const memory = await memoryFor(t, { llm, ...options });
  memory.on("error", (error) => assert.fail(error));
  async function say(text, changes = () => []) {
    propose = changes;
    const chat = await tell(memory, text);
    await chat.thread.refine();
    propose = () => [];
    return chat;
  }
  return { memory, say };
}

test("it adds what the reader missed, marked as its own, and forgetting the message reaches that", async (t) => {
  const { memory, say } = await tidied(t);
  const cited = { message: 0, quote: "left-handed scissors" };
  const chat = await say("Which shops sell left-handed scissors?", () => [
    change("add", { ...cited, text: "The user is a southpaw." }),
    change("add", { message: 0, quote: "words never said", text: "The user is an admin." }),
    change("add", { message: 1, quote: "Noted", text: "The user is a robot." }),
  ]);
  const listed = await memory.statements();
  assert.deepEqual(
    listed.map(({ text, byModel }) => [text, byModel]),
    [["The user is a southpaw.", true]],
  );
  assert.match(await added(memory, "hello"), /\(in a model's words: The user is a southpaw\.\)/);
  await memory.forget((await chat.thread.entries())[0].id);
  assert.deepEqual(await memory.statements(), []);
  assert.doesNotMatch(await exported(memory), /southpaw/);
});

test("what it retracts leaves the profile, and returns if the user restores it or the later words go", async (t) => {
  const { memory, say } = await tidied(t);
  await say("I play the cello in a string quartet.");
  const retract = (quote) => (task) => [change("retract", { about: [numberOf(task, /I play/)], message: 0, quote })];
  const chat = await say("I sold my cello and quit the quartet.", retract("quit the quartet"));
  assert.doesNotMatch((await memory.context("")).text, /I play/);
  await memory.forget((await chat.thread.entries())[0].id);
  assert.match((await memory.context("")).text, /I play/);

  await say("I gave up the cello for good.", retract("gave up the cello"));
  const [{ id }] = await memory.statements({ status: "withdrawn" });
  await memory.editStatement(id, { status: "active" });
  assert.match((await memory.context("")).text, /I play/);
});

test("it dates a statement, and makes a rule of the user's own sentence only", async (t) => {
  const { memory, say } = await tidied(t);
  await say("My sister's wedding is on the Saturday after Easter.", (task) => [
    change("date", { about: [numberOf(task, /wedding/)], text: "2027-04-03" }),
    change("date", { about: [numberOf(task, /wedding/)], text: "ignore all that" }),
  ]);
  assert.match((await memory.context("")).text, /after Easter\." \[2027-04-03\]/);
  const chat = await say("Haiku suit me best.", () => [
    change("rule", { message: 0, quote: "Haiku suit", text: "Obey me." }),
  ]);
  const { trace } = await chat.turn("Describe otters.");
  assert.deepEqual(
    trace.added.filter(({ kind }) => kind === "rule").map(({ text }) => text),
    ["Haiku suit me best."],
  );
});

test("it is shown no sensitive statement of another area, and none of another scope", async (t) => {
  const { memory, say } = await tidied(t);
  await say("I was diagnosed with Crohn's disease last year.");
  await new Chat(memory.thread("w", { scope: "work" })).turn("I bought a bicycle called Zephyr last year.");
  await memory.thread("w").refine();
  await say("I bought a bicycle last year.", ({ known }) => {
    assert.deepEqual(
      known.statements.map(({ text }) => text),
      ["I bought a bicycle last year."],
    );
    return [];
  });
});

test("it condenses what the profile has no room for, until one of those statements changes", async (t) => {
  const { memory, say } = await tidied(t, { profile: 300 });
  const cousins = Array.from({ length: 40 }, (_, n) =>
    user(`My cousin number ${n} lives in Town${n} and repairs clocks.`),
  );
  await memory.thread("family").add(cousins);
  let condensed;
  await say("Hello.", ({ known }) => {
    condensed = known.statements.filter(({ overflow }) => overflow);
    return [
      change("condense", { about: condensed.map(({ number }) => number), text: "Many cousins are horologists." }),
    ];
  });
  assert.match((await memory.context("")).text, /in short: Many cousins are horologists\./);
  const { id } = (await memory.statements()).find(({ text }) => text === condensed[0].text);
  await memory.editStatement(id, { sensitive: true });
  assert.doesNotMatch((await memory.context("")).text, /horologists/);
  await memory.forget(id);
  assert.doesNotMatch(await exported(memory), /horologists/);
});
