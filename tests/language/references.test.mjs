import assert from "node:assert/strict";
import { test } from "node:test";
import { Chat, filler, memoryFor, textOf } from "../support/chat.mjs";

const resolved = ({ trace }) => trace.references.map(({ phrase, kind, excerpt }) => [phrase, kind, excerpt]);

test("a step that has been cut from the window comes back when it is named", async (t) => {
  const chat = new Chat((await memoryFor(t)).thread("a"), "anthropic", { budget: 1500 });
  await chat.turn("How do I reset the router?", "1. Unplug it.\n2. Hold the recessed button.\n3. Plug it in.");
  for (let turn = 0; turn < 20; turn++) await chat.turn(filler(turn, 60), filler(100 + turn, 60));
  const prepared = await chat.ask("第二步是什么意思？");
  assert.deepEqual(resolved(prepared), [["第二步", "step", "2. Hold the recessed button."]]);
  assert.match(textOf(prepared.request.messages.at(-1)), /Hold the recessed button/);
});

test("that file is the attachment, unless the message brings its own", async (t) => {
  const chat = new Chat((await memoryFor(t)).thread("a"));
  const attach = (title, text) => [
    { type: "document", title, source: { type: "text", media_type: "text/plain", data: "Rent is due monthly." } },
    { type: "text", text },
  ];
  await chat.turn(attach("lease.txt", "Have a look."));
  assert.deepEqual(resolved(await chat.turn("Who signed that file?")), [["that file", "attachment", "lease.txt"]]);
  assert.deepEqual(resolved(await chat.turn("Which file system is fastest?")), []);
  assert.deepEqual(resolved(await chat.turn(attach("other.txt", "And this file?"))), []);
});

test("a why question is about the latest code", async (t) => {
  const chat = new Chat((await memoryFor(t)).thread("a"));
  const code = "```js\nitems.sort();\n```";
  await chat.turn("Sort my list.", code);
  assert.deepEqual(resolved(await chat.turn("Why does it put 10 before 9?")), [["Why", "code", code]]);
  assert.deepEqual(resolved(await chat.turn("Why is the sky blue?")), []);
});

test("last time is the earlier thread, and its snapshot is sent", async (t) => {
  const memory = await memoryFor(t);
  await new Chat(memory.thread("earlier")).turn("帮我做一个仓库搬迁方案", "先盘点，再分两批搬运。");
  const prepared = await new Chat(memory.thread("now")).ask("上回那个方案再改改");
  assert.deepEqual(
    prepared.trace.references.map(({ kind, thread }) => [kind, thread]),
    [["earlierThread", "earlier"]],
  );
  assert.match(textOf(prepared.request), /仓库搬迁/);
});
