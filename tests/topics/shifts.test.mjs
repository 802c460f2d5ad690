import assert from "node:assert/strict";
import { test } from "node:test";
import { topicShifts } from "kedge";

const chat = (...texts) => texts.map((content, n) => ({ role: n % 2 ? "assistant" : "user", content }));

const english = chat(
  "How often should I water a fiddle-leaf fig?",
  "About once a week, when the top inch of soil is dry.",
  "Its leaves have brown spots.",
  "Brown spots usually mean the roots are too wet, so check the drainage.",
  "continue",
  "Repot it in a coarse mix and keep it in bright, indirect light.",
  "How do I write a for loop in Rust?",
  "Write for item in items, followed by a block.",
  "And with an index?",
  "Call enumerate on the iterator.",
);
const chinese = chat(
  "空调不制冷是什么原因？",
  "可能是滤网太脏，或者制冷剂不足。",
  "滤网怎么清洗？",
  "拆下来用温水冲洗，晾干后装回去。",
  "好的，继续",
  "如果还是不制冷，就请师傅检查制冷剂。",
  "推荐几本适合初中生读的历史书。",
  "可以读《明朝那些事儿》和《上下五千年》。",
  "哪本更容易读？",
  "《上下五千年》更浅显。",
);

test("a change of subject is found in English and Chinese, and follow-ups are not", async () => {
  assert.deepEqual(await topicShifts(english), [6]);
  assert.deepEqual(await topicShifts(chinese), [6]);
});

test("a verdict uses no later message", async () => {
  const messages = [...english, ...chinese];
  const all = await topicShifts(messages);
  for (let length = 0; length < messages.length; length++) {
    assert.deepEqual(
      await topicShifts(messages.slice(0, length)),
      all.filter((at) => at < length),
    );
  }
});

test("tool rounds are no shift in either provider's format", async () => {
  const result = "Markets fell sharply on Tuesday. How will the election affect oil prices?";
  const anthropic = [
    { role: "assistant", content: [{ type: "tool_use", id: "1", name: "search", input: {} }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "1", content: result }] },
  ];
  const openai = [
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: "1", type: "function", function: { name: "search", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: "1", content: result },
  ];
  for (const round of [anthropic, openai]) {
    assert.deepEqual(await topicShifts([...english.slice(0, 3), ...round, ...english.slice(3, 6)]), []);
  }
});

test("huge and awkward messages get a verdict", async () => {
  const found = await topicShifts(chat("a".repeat(1e6), "\0", "的".repeat(3e5), "\ud83d", "", "?!"));
  assert.ok(found.every((at) => at === 2));
});
