// What was forgotten stays gone, wherever the thread holds a copy and however the app sends it again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assistant, Chat, FORMATS, memoryFor, textOf, user } from "../support/chat.mjs";

const exported = async (memory) => new TextDecoder().decode(await memory.export({ plaintext: true }));

const LANGUAGES = [
  { said: "I'm allergic to walnuts. Plan a menu.", word: /walnuts/, rule: "From now on, never mention walnuts." },
  { said: "我对核桃过敏。请安排一份菜单。", word: /核桃/, rule: "以后都不要提到核桃。" },
];

for (const { said, word, rule } of LANGUAGES) {
  for (const kind of ["message", "fact"]) {
    test(`${word.source}: a forgotten ${kind} is not stored again when the app moves or repeats it`, async (t) => {
      const memory = await memoryFor(t);
      const chat = new Chat(memory.thread("t"));
      await chat.turn("Describe aardvarks", "One");
      await chat.turn(said, "Two");
      await memory.forget(kind === "fact" ? (await memory.facts())[0].id : (await chat.thread.entries())[2].id);
      chat.history = [
        user("Something else"),
        assistant("Three"),
        user("And more"),
        assistant("Four"),
        user(said),
        assistant("Five"),
      ];
      assert.match(textOf((await chat.turn("Go on")).request), word);
      await chat.thread.add([user(said)]);
      assert.doesNotMatch(await exported(memory), word);
      assert.deepEqual(await memory.facts(), []);

      await chat.turn("Go on again");
      await chat.turn(said);
      assert.equal((await memory.facts()).length, 1, "what the user says anew is kept");
    });
  }

  test(`${word.source}: forgetting a message takes its drafts and the side requests that quote it`, async (t) => {
    const memory = await memoryFor(t);
    const chat = new Chat(memory.thread("t"));
    await chat.turn("Describe aardvarks");
    await chat.turn(`${said.slice(0, -2)}x`);
    chat.history.length = 2;
    await chat.turn(said);
    await new Chat(chat.thread).turn(`Write a title for this chat:\nuser: ${said}`, "Menu");
    await chat.turn("Go on");
    await memory.forget((await chat.thread.entries())[2].id);
    assert.doesNotMatch(await exported(memory), word);
    assert.equal((await chat.thread.entries()).length, 5);
  });

  test(`${word.source}: forgetting a rule erases each time that it was said`, async (t) => {
    const memory = await memoryFor(t);
    const chat = new Chat(memory.thread("t"));
    await chat.turn("Describe aardvarks");
    await chat.turn(rule);
    chat.history.length = 2;
    await chat.turn("Describe badgers");
    await chat.turn(rule);
    await chat.turn(rule);
    await memory.forget((await memory.rules())[0].id);
    assert.doesNotMatch(await exported(memory), word);
  });
}

const CONDITIONS = [
  {
    said: "I have asthma.",
    word: /asthma/i,
    answer: "Since you have asthma, warm up slowly. Bring a towel.",
    stays: /Bring a towel/,
    later: ["Suggest a sport.", "Swimming is kind to asthma."],
    asked: "Is there any health condition I should mind when I exercise?",
    elsewhere: "Yes, mind your asthma. Stretch first.",
  },
  {
    said: "我有哮喘。",
    word: /哮喘/,
    answer: "既然你有哮喘，请慢慢热身。记得带毛巾。",
    stays: /带毛巾/,
    later: ["推荐一项运动。", "游泳对哮喘有好处。"],
    asked: "我有这个病，适合锻炼吗？怎么慢慢热身？",
    elsewhere: "注意你的哮喘。先拉伸。",
  },
];

for (const { said, word, answer, stays, later, asked, elsewhere } of CONDITIONS) {
  for (const kind of ["message", "fact", "thread"]) {
    test(`${word.source}: a forgotten ${kind} takes the sentences that repeat it, and no others`, async (t) => {
      const memory = await memoryFor(t);
      const chat = new Chat(memory.thread("t"));
      await chat.turn(said, answer);
      await chat.turn(...later);
      const other = new Chat(memory.thread("other"));
      assert.match(textOf((await other.turn(asked, elsewhere)).request), word);
      const ids = { message: (await chat.thread.entries())[0].id, fact: (await memory.facts())[0].id, thread: "t" };
      await memory.forget(ids[kind]);
      const left = await exported(memory);
      assert.doesNotMatch(left, word);
      assert.match(left, /Stretch first|先拉伸/);
      if (kind !== "thread") assert.match(left, stays);
      assert.doesNotMatch(JSON.stringify([await memory.threads(), await chat.thread.summaries()]), /\*/);
    });
  }
}

test("a thread that was never given the words keeps what it says of them", async (t) => {
  const memory = await memoryFor(t);
  const other = new Chat(memory.thread("other"));
  await other.turn("What is asthma?", "Asthma narrows the airways.");
  await new Chat(memory.thread("t")).turn("I have asthma.");
  await memory.forget((await memory.facts())[0].id);
  assert.equal((await other.thread.entries())[1].text, "Asthma narrows the airways.");
});

test("a title skips forgotten words, and one that the app gave goes if it has them", async (t) => {
  const memory = await memoryFor(t);
  const history = [user("I have asthma. Which bikes suit hilly roads?"), assistant("Light ones.")];
  await memory.thread("plain").add(history);
  await memory.thread("named").add(history, { title: "Cycling with asthma" });
  await memory.thread("neutral").add(history, { title: "Cycling" });
  await memory.forget((await memory.facts())[0].id);
  assert.deepEqual(Object.fromEntries((await memory.threads()).map(({ id, title }) => [id, title])), {
    plain: "Which bikes suit hilly roads?",
    named: "Which bikes suit hilly roads?",
    neutral: "Cycling",
  });
  assert.doesNotMatch(await exported(memory), /asthma/);
});

test("regenerated answers go with their turn", async (t) => {
  const memory = await memoryFor(t);
  const chat = new Chat(memory.thread("t"));
  await chat.turn("Write to my landlord.", "Dear Mr Quillfeather, the roof leaks.");
  chat.history.length = 0;
  await chat.turn("Write to my landlord.", "Hello, please call me.");
  await memory.forget((await chat.thread.entries())[0].id);
  assert.doesNotMatch(await exported(memory), /Quillfeather/);
});

test("forgetting a correction does not bring the wrong value back", async (t) => {
  const memory = await memoryFor(t);
  const chat = new Chat(memory.thread("t"));
  await chat.turn("I live in Ghent.");
  await memory.forget((await memory.editFact((await memory.facts())[0].id, { value: "Bruges" })).id);
  assert.deepEqual(await memory.facts({ status: "all" }), []);
  assert.doesNotMatch(await exported(memory), /Ghent|Bruges/);

  await chat.turn("I live in Porto.");
  await chat.turn("I moved to Braga.");
  await memory.forget((await memory.facts())[0].id);
  const all = await memory.facts({ status: "all" });
  assert.deepEqual(
    all.map(({ value, status }) => [value, status]),
    [["Porto", "replaced"]],
  );
});

test("a fact that was only locked goes with its thread", async (t) => {
  const memory = await memoryFor(t);
  await new Chat(memory.thread("t")).turn("I live in Ghent.");
  const [{ id, value }] = await memory.facts();
  await memory.editFact(id, { value, locked: true });
  await memory.forget("t");
  assert.doesNotMatch(await exported(memory), /Ghent/);
});

for (const history of ["app", "stored"]) {
  test(`${history} history: after a thread is forgotten, the same words said again are stored`, async (t) => {
    const memory = await memoryFor(t);
    for (let round = 0; round < 3; round++) {
      const chat = new Chat(memory.thread("t", { history }));
      for (const said of ["I live in Ghent.", "Suggest a walk."]) {
        await chat.turn(said);
        if (history === "stored") chat.history = [];
      }
      assert.equal((await chat.thread.entries()).length, 4);
      assert.equal((await memory.facts()).length, 1);
      await memory.forget("t");
      assert.doesNotMatch(await exported(memory), /Ghent/);
    }
  });
}

test("a forgotten thread's old history is not stored again when the app carries on with it", async (t) => {
  const memory = await memoryFor(t);
  const chat = new Chat(memory.thread("t"));
  await chat.turn("I ski.", "Nice.");
  await chat.turn("I live in Ghent.");
  await memory.forget("t");
  await chat.turn("Suggest a walk.", "Try the canal.");
  await chat.turn("How long is it?", "An hour.");
  const texts = (await chat.thread.entries()).map(({ text }) => text);
  assert.deepEqual(texts, ["Suggest a walk.", "Try the canal.", "How long is it?", "An hour."]);
  assert.doesNotMatch(await exported(memory), /Ghent|I ski/);
});

for (const format of FORMATS) {
  test(`${format}: tool arguments and thinking that repeat a forgotten fact go with it`, async (t) => {
    const memory = await memoryFor(t);
    const chat = new Chat(memory.thread("t"), format);
    await chat.ask("I have asthma.");
    await chat.answer({ calls: [{ id: "call_1", name: "search", input: { query: "asthma advice" } }] });
    await chat.results([{ id: "call_1", content: "Nothing found." }]);
    await chat.answer("<think>They have asthma.</think>Take care.");
    await memory.forget((await memory.facts())[0].id);
    await chat.turn("Thanks.");
    assert.doesNotMatch(await exported(memory), /asthma/);
    assert.equal((await chat.thread.entries())[3].text, "Take care.");
    await new Chat(memory.thread("t", { history: "stored" }), format).turn("Go on.");
  });
}
