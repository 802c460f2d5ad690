// Rollback, and corrections by hand.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assistant, Chat, memoryFor, textOf, user } from "../support/chat.mjs";

const values = async (memory) => (await memory.facts()).map(({ value }) => value);
const lastTrace = async (memory, wanted) => (await memory.audit()).findLast(({ call }) => call === wanted).trace;

test("a rolled-back turn leaves the windows that quoted it, and stays in its own thread", async (t) => {
  const memory = await memoryFor(t);
  const first = new Chat(memory.thread("first"));
  const { trace } = await first.turn("The plumber Quillfeather broke our radiator valve.", "How annoying.");
  const second = new Chat(memory.thread("second"));
  assert.match(textOf((await second.turn("Which plumber broke the radiator valve?")).request), /Quillfeather/);
  await memory.rollback(trace.id);
  assert.doesNotMatch(textOf((await second.turn("What now?")).request), /Quillfeather/);
  assert.doesNotMatch(JSON.stringify([await memory.threads(), await first.thread.summaries()]), /Quillfeather/);
  assert.match(textOf(await first.thread.messages()), /Quillfeather/);
});

test("a rolled-back rule is withdrawn once in the thread that still holds its message", async (t) => {
  const memory = await memoryFor(t);
  const chat = new Chat(memory.thread("t"));
  const { trace } = await chat.turn("From now on, always answer in French.");
  await memory.rollback(trace.id);
  const withdrawals = ({ request }) => textOf(request).match(/No longer a rule: .*French/g)?.length;
  assert.equal(withdrawals(await chat.turn("Describe otters.")), 1);
  const next = await chat.turn("Describe badgers.");
  assert.deepEqual([withdrawals(next), next.trace.cut], [1, false]);
});

test("undoing one fact of added history leaves the others and the messages", async (t) => {
  const memory = await memoryFor(t);
  await memory.thread("t").add([assistant("Hello."), user("I live in Ghent. I'm allergic to kiwi.")]);
  await memory.rollback(await lastTrace(memory, "fact"));
  assert.deepEqual(await values(memory), ["Ghent"]);
  assert.equal((await memory.recall("Ghent", { role: "user" })).length, 1);
});

for (const [said, answer, corrected, asked, old] of [
  ["I love olives.", "Good to know that you love olives!", "I hate olives.", "Should I put olives on it?", /love/],
  ["I love olives.", "Noted.", "Olives only on pizza.", "Do I love olives in a salad?", /"I love|: I love/],
  ["我喜欢橄榄。", "好的，你喜欢橄榄。", "我讨厌橄榄。", "沙拉里要放橄榄吗？", /喜欢/],
]) {
  test(`only the correction of a preference is sent: ${corrected}`, async (t) => {
    const memory = await memoryFor(t);
    await new Chat(memory.thread("t")).turn(said, answer);
    await memory.editFact((await memory.facts())[0].id, { value: corrected });
    const sent = async (id) =>
      textOf((await new Chat(memory.thread(id), "anthropic", { record: false }).ask(asked)).request);
    assert.ok((await sent("new")).includes(corrected));
    assert.doesNotMatch(await sent("new"), old);

    await memory.rollback(await lastTrace(memory, "editFact"));
    assert.equal((await memory.recall(said, { role: "user" }))[0].text, said);
  });
}

test("a rule pinned in place of another gives way to it again on rollback", async (t) => {
  const memory = await memoryFor(t);
  const texts = async () => (await memory.rules()).map(({ text }) => text);
  const { id } = await memory.pin("Answer in French.");
  await memory.pin("Answer in Dutch.", { replaces: id });
  assert.deepEqual(await texts(), ["Answer in Dutch."]);
  await memory.rollback(await lastTrace(memory, "pin"));
  assert.deepEqual(await texts(), ["Answer in French."]);
  await assert.rejects(memory.pin("Answer in Dutch.", { replaces: (await memory.remember("a", "b")).id }), {
    code: "not_found",
  });
});

test("remember with `add` keeps the key's other values, and without it replaces them all", async (t) => {
  const memory = await memoryFor(t);
  await memory.remember("team", "Platform");
  await memory.remember("team", "Billing", { add: true });
  assert.deepEqual(await values(memory), ["Platform", "Billing"]);
  await memory.remember("team", "Search");
  assert.deepEqual(await values(memory), ["Search"]);
});
