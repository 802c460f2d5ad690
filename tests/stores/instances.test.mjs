import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { postgresStore, sqliteStore } from "kedge/sql";
import { startPostgres } from "../support/postgres.mjs";
import { scratchFolder } from "../support/scratch.mjs";
import { openVault, texts } from "./sql-support.mjs";

const CHILD = fileURLToPath(new URL("instance-child.mjs", import.meta.url));
/** How many requests an instance serves at once, and so how many writes a kill can leave unacknowledged. */
const AT_ONCE = 8;
const sqlite = await import("node:sqlite").catch(() => undefined);

/** Resolves to the messages that the instance acknowledged. */
async function runInstance(database, name, users, killAt) {
  const args = [CHILD, database, name, users, killAt ? Infinity : 1].map(String);
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const [closed, acknowledged] = [once(child, "close"), []];
  for await (const line of createInterface(child.stdout)) {
    if (acknowledged.push(line) === killAt) child.kill("SIGKILL");
  }
  assert.deepEqual(await closed, killAt ? [null, "SIGKILL"] : [0, null]);
  return acknowledged;
}

async function checkInstances(database, store, users) {
  const [north, south, killed] = await Promise.all([
    runInstance(database, "north", users),
    runInstance(database, "south", users),
    runInstance(database, "killed", users, users),
  ]);
  assert.deepEqual([north.length, south.length], [2 * users, 2 * users]);
  const found = [];
  for (let n = 0; n < users; n++) {
    const memory = await openVault(store(`user-${n}`), `user-${n}`);
    memory.on("error", assert.ifError);
    for (const text of await texts(memory)) {
      assert.ok(text.startsWith(`user-${n} `), `user-${n} was given "${text}"`);
      found.push(text);
    }
    await memory.close();
  }
  const acknowledged = new Set([...north, ...south, ...killed]);
  assert.deepEqual(found.filter((text) => acknowledged.has(text)).sort(), [...acknowledged].sort());
  const extra = found.filter((text) => !acknowledged.has(text));
  assert.ok(extra.length <= AT_ONCE && extra.every((text) => text.endsWith("on killed")), String(extra));
}

test("three instances serve 200 users on PostgreSQL, one is killed midway, and nothing is lost or crossed", async (t) => {
  const server = await startPostgres();
  t.after(() => server.stop());
  const pool = server.pool();
  await checkInstances(JSON.stringify(server.config), (user) => postgresStore(pool, user), 200);
});

test("the same holds for 20 users in one SQLite file", { skip: !sqlite && "needs node:sqlite" }, async (t) => {
  const path = join(scratchFolder(), "app.db");
  const database = new sqlite.DatabaseSync(path);
  t.after(() => database.close());
  await checkInstances(path, (user) => sqliteStore(database, user), 20);
});
