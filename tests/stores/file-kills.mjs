// Kills a process that is writing to a file store, again and again, and checks what it leaves.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { fileStore } from "kedge/node";

export const CHILD = fileURLToPath(new URL("file-child.mjs", import.meta.url));

/** Resolves to how many of the kills landed between a commit and the end of its write. */
export async function killWhileWriting(directory, kills) {
  const store = fileStore(directory);
  let midway = 0;
  for (let kill = 0; kill < kills; kill++) {
    const child = spawn(process.execPath, [CHILD, "forever", directory], { stdio: ["ignore", "pipe", "inherit"] });
    let said = "";
    child.stdout.on("data", (data) => (said += data));
    await once(child.stdout, "data");
    await sleep(kill % 13);
    child.kill("SIGKILL");
    await once(child, "close");
    if (existsSync(join(directory, "kedge-committed"))) midway++;

    const acknowledged = Number(said.trim().split("\n").at(-1));
    const numbers = async (names) => (await store.read(names)).map((bytes) => bytes && Number(Buffer.from(bytes)));
    await store.exclusive(async () => {
      const [head] = await numbers(["head"]);
      assert.ok(head === acknowledged || head === acknowledged + 1, `${acknowledged} was acknowledged, found ${head}`);
      const rest = await numbers(["body", `only-${head - 1}`, `only-${head}`, `only-${head + 1}`]);
      assert.deepEqual(rest, [head, undefined, head, undefined]);
    });
  }
  return midway;
}
