// One instance of a server: node instance-child.mjs <database> <instance> <users> <rounds>, where the database is a
// pool's settings as JSON or the path of a SQLite file. It prints each message once the write is acknowledged.
import { writeSync } from "node:fs";
import { vaultCache } from "kedge/server";
import { postgresStore, sqliteStore } from "kedge/sql";
import pg from "pg";
import { openVault } from "./sql-support.mjs";

const [database, instance, users, rounds] = process.argv.slice(2);
const pool = database.startsWith("{") && new pg.Pool({ ...JSON.parse(database), max: 3 });
const file = pool || new (await import("node:sqlite")).DatabaseSync(database);
const store = (user) => (pool ? postgresStore(pool, user) : sqliteStore(file, user));
const vaults = vaultCache({ max: 20, open: (user) => openVault(store(user), user) });

// Every instance takes the users in the same order, so that they meet in the same vaults.
function* requests() {
  for (let round = 0; round < Number(rounds); round++) {
    for (let user = 0; user < Number(users); user++) yield* [1, 2].map((part) => [`user-${user}`, `${round}.${part}`]);
  }
}

async function serve(queue) {
  for (const [user, number] of queue) {
    const content = `${user} wrote note ${number} on ${instance}`;
    await vaults.use(user, (memory) => memory.thread("chat").add([{ role: "user", content }]));
    writeSync(1, `${content}\n`);
  }
}

const queue = requests();
await Promise.all(Array.from({ length: 8 }, () => serve(queue)));
await vaults.close();
await (pool ? pool.end() : file.close());
