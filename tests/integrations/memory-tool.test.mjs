import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { BetaLocalFilesystemMemoryTool } from "@anthropic-ai/sdk/tools/memory/node";
import { memoryStore } from "kedge";
import { memoryToolHandlers } from "kedge/memory-tool";
import { answer } from "../../examples/integrations/memory-tool.mjs";
import { open } from "../monitoring/support.mjs";
import { scratchFolder } from "../support/scratch.mjs";
import { provider } from "./provider.mjs";

const NOTES = "/memories/notes.txt";
/** Commands, each with what its result must match. A result that starts with "Error" must be marked as one. */
const SCRIPT = [
  [{ command: "view", path: "/memories" }, /0B\t\/memories$/],
  [{ command: "create", path: NOTES, file_text: "tea\n早茶\ntea again" }, /created successfully/],
  [{ command: "create", path: "/memories/notes_txt", file_text: "other" }, /created successfully/],
  [{ command: "create", path: NOTES, file_text: "" }, /^Error.*already exists/],
  [{ command: "insert", path: NOTES, insert_line: 0, insert_text: "# Drinks\n" }, /has been edited/],
  [{ command: "insert", path: NOTES, insert_line: 9, insert_text: "x" }, /^Error.*\[0, 4\]/],
  [{ command: "str_replace", path: NOTES, old_str: "tea", new_str: "x" }, /^Error.*lines: 2, 4/],
  [{ command: "str_replace", path: NOTES, old_str: "milk", new_str: "x" }, /^Error.*did not appear/],
  [{ command: "str_replace", path: NOTES, old_str: "早茶", new_str: "$& coffee" }, /3\t\$& coffee/],
  [{ command: "view", path: NOTES, view_range: [2, -1] }, /:\n {5}2\ttea\n/],
  [{ command: "rename", old_path: NOTES, new_path: "/memories/notes_txt" }, /^Error.*already exists/],
  [{ command: "rename", old_path: NOTES, new_path: "/memories/food/drinks.md" }, /renamed/],
  [{ command: "rename", old_path: "/memories/food", new_path: "/memories/diet" }, /renamed/],
  [{ command: "view", path: "/memories/diet/drinks.md" }, /1\t# Drinks\n {5}2\ttea/],
  [{ command: "view", path: NOTES }, /^Error.*does not exist/],
  [{ command: "create", path: "/memories/../x", file_text: "x" }, /^Error.*escape/],
  [{ command: "delete", path: "/memories/diet" }, /deleted/],
  [{ command: "view", path: "/memories" }, /\t\/memories\n5B\t\/memories\/notes_txt$/],
];

test("all six commands work through the official tool runner and thread.fetch", async (t) => {
  const memory = await open(t);
  const call = (nth) => [{ type: "tool_use", id: `toolu_${nth}`, name: "memory", input: SCRIPT[nth][0] }];
  const { url, requests } = await provider(t, (_, nth) => (nth < SCRIPT.length ? call(nth) : "Noted."));
  const claude = new Anthropic({ baseURL: url, apiKey: "unused", fetch: memory.thread("a").fetch });
  assert.equal((await answer(claude, memory, "Note what I drink.")).content[0].text, "Noted.");
  assert.equal(requests[0].tools[0].type, "memory_20250818");
  for (const [nth, [, expected]] of SCRIPT.entries()) {
    const [result] = requests[nth + 1].messages.at(-1).content;
    assert.match(result.content, expected);
    assert.equal(Boolean(result.is_error), result.content.startsWith("Error"));
  }
});

test("replies are those of the SDK's own handlers, and the same commands fail", async (t) => {
  const both = [memoryToolHandlers(await open(t)), await BetaLocalFilesystemMemoryTool.init(scratchFolder())];
  for (const [command] of SCRIPT.filter(([{ path }]) => path !== "/memories")) {
    const [ours, theirs] = await Promise.all(
      both.map((handlers) => handlers[command.command](command).catch(() => "failed")),
    );
    assert.equal(ours, theirs, JSON.stringify(command));
  }
});

test("files outlast a restart, reach another device, keep to their scope, and are erased by delete", async (t) => {
  const options = { store: memoryStore(), key: new Uint8Array(32) };
  const first = await open(t, options);
  await memoryToolHandlers(first).create({ path: NOTES, file_text: "likes zebras" });
  await first.close();
  const [memory, other] = [await open(t, options), await open(t)];
  const before = await memory.export({ plaintext: true });
  await other.import(before);
  assert.match(await memoryToolHandlers(other).view({ path: NOTES }), /likes zebras/);
  await assert.rejects(memoryToolHandlers(memory, { scope: "work" }).view({ path: NOTES }), { code: "not_found" });

  await memoryToolHandlers(memory).delete({ path: NOTES });
  await memory.import(before);
  const after = await memory.export({ plaintext: true });
  assert.deepEqual(
    [before, after].map((file) => Buffer.from(file).includes("zebras")),
    [true, false],
  );
  await other.import(after);
  await assert.rejects(memoryToolHandlers(other).view({ path: NOTES }), { code: "not_found" });
});

test("a malformed command is refused by name", async (t) => {
  const handlers = memoryToolHandlers(await open(t));
  await assert.rejects(handlers.create({ path: NOTES }), { code: "invalid_argument", message: /file_text/ });
  await assert.rejects(handlers.create({ path: NOTES, file_text: "x".repeat(2 ** 20 + 1) }), { code: "too_large" });
});
