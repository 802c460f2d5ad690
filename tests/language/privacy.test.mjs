import assert from "node:assert/strict";
import { test } from "node:test";
import { redact } from "kedge";
import { Chat, memoryFor, textOf, user } from "../support/chat.mjs";

const KEY = "sk-ant-api03-Qm9ndXNLZXlGb3JUZXN0cw";

test("a key with no space before it is masked, at JavaScript's offsets", async () => {
  const text = `🔑密钥是${KEY}请保管好`;
  const { text: masked, spans } = await redact(text);
  assert.equal(masked, "🔑密钥是[key]请保管好");
  assert.deepEqual(spans, [{ kind: "key", start: 5, end: 5 + KEY.length }]);
});

test("each level masks what it says, and an app can add patterns", async () => {
  const text = "Priya Raman (emp-0042, priya@example.com) paid order 88213904 with 4111 1111 1111 1111";
  const masked = async (options) => (await redact(text, options)).text;
  assert.equal(await masked({ level: "off" }), text);
  assert.equal(await masked(), "Priya Raman (emp-0042, priya@example.com) paid order 88213904 with [card]");
  assert.equal(
    await masked({ level: "strict", patterns: [/EMP-\d+/i] }),
    "[name] ([custom], [email]) paid order 88213904 with [card]",
  );
  assert.equal((await redact("😀 工号：Ab12", { patterns: [/(?<=工号：)\p{L}+\d+/u] })).text, "😀 工号：[custom]");
  await assert.rejects(masked({ patterns: ["("] }), { code: "invalid_argument", message: /pattern 1/ });
});

test("the live chat goes as typed, and what reaches another thread is masked", async (t) => {
  const memory = await memoryFor(t);
  const said = `The staging dashboard for the harbour project uses the key ${KEY}`;
  assert.ok(textOf((await new Chat(memory.thread("a")).turn(said)).request).includes(KEY));
  const { request } = await new Chat(memory.thread("b")).ask("Which key does the harbour staging dashboard use?");
  assert.match(textOf(request), /harbour project uses the key \[key\]/);
  assert.ok(!JSON.stringify([request, await memory.recall("harbour dashboard")]).includes(KEY));
});

test("a strict vault recalls no name or phone number", async (t) => {
  const memory = await memoryFor(t, { redact: "strict" });
  await memory.thread("a").add([user("仓库盘点请联系赵晓燕，电话13900001111")]);
  const [hit] = await memory.recall("仓库盘点");
  assert.equal(hit.text, "仓库盘点请联系[name]，电话[phone]");
});

test("long runs of cues are ordinary text", async () => {
  for (const piece of [
    "a",
    "1 ",
    "pw=",
    "token=",
    "a@b.",
    "-----BEGIN PRIVATE KEY-----",
    "密码",
    "王",
    "Ana ",
    "路1号",
  ]) {
    const text = piece.repeat(100_000 / piece.length);
    const { spans } = await redact(text, { level: "strict" });
    assert.ok(spans.every(({ start, end }, at) => start >= (spans[at - 1]?.end ?? 0) && end <= text.length));
  }
});
