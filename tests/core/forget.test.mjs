// What was forgotten stays gone, wherever the thread holds a copy and however the app sends it again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assistant, Chat, memoryFor, textOf, user } from "../support/chat.mjs";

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
    await memory.forget((await chat.thread.entries())[2].id);
    assert.doesNotMatch(await exported(memory), word);
    assert.equal((await chat.thread.entries()).length, 3);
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
