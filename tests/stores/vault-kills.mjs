// Kills a process that is writing to a vault, again and again, and checks what it leaves.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { openMemory } from "kedge";
import { fileStore } from "kedge/node";
import { killAfter } from "./kill.mjs";

export const CHILD = fileURLToPath(new URL("vault-child.mjs", import.meta.url));

export const openVault = (directory) =>
  openMemory({ name: "shared", store: fileStore(directory), key: new Uint8Array(32).fill(1) });

/** Resolves to the number of acknowledged writes, all of which it has found again. */
export async function killWhileWriting(directory, kills) {
  const kept = new Map();
  const count = async (memory, thread) => (await memory.thread(thread).messages()).length;
  for (let kill = 0; kill < kills; kill++) {
    const thread = `voyage-${kill}`;
    const acknowledged = await killAfter(kill % 23, [CHILD, directory, thread, "Infinity"]);
    const memory = await openVault(directory);
    const found = await count(memory, thread);
    assert.ok(
      found === acknowledged || found === acknowledged + 1,
      `${acknowledged} were acknowledged, found ${found}`,
    );
    kept.set(thread, acknowledged);
    if (kill === kills - 1)
      for (const [earlier, least] of kept) assert.ok((await count(memory, earlier)) >= least, earlier);
    await memory.close();
  }
  return [...kept.values()].reduce((sum, writes) => sum + writes);
}
