import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { scratchFolder } from "../support/scratch.mjs";
import { CHILD, killWhileWriting, openVault } from "./vault-kills.mjs";

test("processes that create and write one vault together lose nothing", async () => {
  const directory = scratchFolder();
  const threads = ["north", "south"];
  const children = threads.map((thread) => promisify(execFile)(process.execPath, [CHILD, directory, thread, "30"]));
  const memory = await openVault(directory);
  await Promise.all(children);
  for (const thread of threads) assert.equal((await memory.thread(thread).messages()).length, 30);
  assert.equal((await memory.recall("logbook of south", { limit: 1 }))[0].thread, "south");
  await memory.close();
});

test("a vault opens with every acknowledged write after its writer is killed", () =>
  killWhileWriting(scratchFolder(), 8));
