import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { conformance } from "kedge/conformance";
import { postgresStore } from "kedge/sql";
import pg from "pg";
import { intercepted, startPostgres } from "../support/postgres.mjs";
import { checkNames, openVault, read, texts, turn, write } from "./sql-support.mjs";

const server = await startPostgres({ fsync: "off" });
after(() => server.stop());
// Each pool stands for an instance of the app.
const pools = [server.pool(), server.pool(), server.pool()];
const [pool, otherPool, admin] = pools;

const rowsOf = async (vault) =>
  (await admin.query("SELECT name FROM kedge_records WHERE vault = $1", [vault])).rowCount;
const advisoryLocks = async () => (await admin.query("SELECT pid FROM pg_locks WHERE locktype = 'advisory'")).rows;

/** Has the server end a connection, and waits until it has. */
async function terminate(pid) {
  while ((await admin.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = $1", [pid])).rowCount)
    await sleep(5);
}

for (const [name, check] of Object.entries(conformance)) {
  test(`postgresStore ${name}`, () => {
    let opened = 0;
    return check(() => postgresStore(pools[opened++ % 3], name));
  });
}

test("names of vaults and tables stay text", () => checkNames((vault, options) => postgresStore(pool, vault, options)));

test("the head that comes with the lock is not served after a write or clear", async () => {
  const store = postgresStore(pool, "head");
  await write(store, { head: "old" });
  await store.exclusive(async () => {
    assert.deepEqual(await read(store, "head"), ["old"]);
    await write(store, { head: "new" });
    assert.deepEqual(await read(store, "head"), ["new"]);
  });
  assert.deepEqual(await store.exclusive(() => store.clear().then(() => read(store, "head"))), [undefined]);
});

test("instances that start together make the table once", async () => {
  for (let round = 0; round < 4; round++) {
    const stores = Array.from({ length: 9 }, (_, i) =>
      postgresStore(pools[i % 3], `user-${i}`, { table: `new${round}` }),
    );
    await Promise.all(stores.map((store) => write(store, { a: "x" })));
    assert.equal((await admin.query(`SELECT * FROM new${round}`)).rowCount, 9);
  }
});

test("two pools of one connection serve many busy vaults, whatever the server's default isolation", async () => {
  const small = [1, 2].map(() => server.pool({ max: 1, options: "-c default_transaction_isolation=serializable" }));
  const increment = (store) =>
    store.exclusive(async () => write(store, { head: String(Number((await read(store, "head"))[0] ?? 0) + 1) }));
  const vaults = Array.from({ length: 15 }, (_, i) => `busy-${i}`);
  await Promise.all(
    vaults.flatMap((vault) => [...small, ...small].map((pool) => increment(postgresStore(pool, vault)))),
  );
  for (const vault of vaults) assert.deepEqual(await read(postgresStore(pool, vault), "head"), ["4"]);
  assert.deepEqual(await advisoryLocks(), []);
});

test("callers who wait for one vault leave the pool to the others, and the connection as it was", async () => {
  const two = server.pool({ max: 2 });
  let waiting;
  await postgresStore(two, "popular").exclusive(async () => {
    waiting = [1, 2, 3].map(() => read(postgresStore(two, "popular"), "a"));
    await write(postgresStore(two, "quiet"), { a: "served" });
  });
  await Promise.all(waiting);
  assert.deepEqual((await two.query("SHOW lock_timeout")).rows, [{ lock_timeout: "0" }]);
  assert.equal((await admin.query("SELECT 1 FROM pg_stat_activity WHERE state = 'idle in transaction'")).rowCount, 0);
});

test("the session is in a transaction from the lock to the unlock, as a pooler needs", async () => {
  const states = [];
  const watching = intercepted(pool, async (_, send, client) => {
    client.connection.once("readyForQuery", ({ status }) => states.push(status));
    return send();
  });
  const store = postgresStore(watching, "pooled");
  await store.exclusive(() => write(store, { a: "1" }).then(() => store.clear()));
  assert.deepEqual(states, ["T", "T", "T", "I"]);
});

test("a holder whose connection is lost cannot write over the next holder", async () => {
  const store = postgresStore(pool, "lost");
  await store.exclusive(async () => {
    await terminate((await advisoryLocks())[0].pid);
    await write(postgresStore(otherPool, "lost"), { a: "the next holder's" });
    await assert.rejects(write(store, { a: "stale" }), { code: "store_failed", message: /connection was lost/ });
  });
  assert.deepEqual(await read(store, "a"), ["the next holder's"]);
});

test("a write of several round trips that is cut short changes nothing", async () => {
  const cut = intercepted(pool, async (text, send, client) => {
    if (text.includes("COMMIT AND CHAIN")) await terminate(client.processID);
    return send();
  });
  const large = "x".repeat(3 << 20);
  await assert.rejects(write(postgresStore(cut, "cut"), { a: large, b: large, c: large }), { code: "store_failed" });
  assert.equal(await rowsOf("cut"), 0);
});

for (const [when, kept] of [
  ["before", []],
  ["after", ["In doubt"]],
]) {
  test(`a vault goes on from what is stored when the connection is lost just ${when} a commit`, async () => {
    let armed = false;
    const failing = intercepted(pool, async (text, send, client) => {
      if (!armed || !text.includes("COMMIT AND CHAIN")) return send();
      armed = false;
      if (when === "after") await send();
      await terminate(client.processID);
      return client.query("SELECT 1");
    });
    const memory = await openVault(postgresStore(failing, when), when);
    const add = (content) => memory.thread("chat").add([{ role: "user", content }]);
    await add("First");
    armed = true;
    await assert.rejects(add("In doubt"), { code: "store_failed", message: /whole or not at all/ });
    await add("Last");
    const reopened = await openVault(postgresStore(otherPool, when), when);
    for (const each of [memory, reopened]) assert.deepEqual(await texts(each), ["First", ...kept, "Last"]);
    await Promise.all([memory.close(), reopened.close()]);
  });
}

test("a committed write is a success although the unlock fails", async () => {
  const failing = intercepted(pool, (text, send) =>
    text.includes("unlock") ? Promise.reject(new Error("reset")) : send(),
  );
  await write(postgresStore(failing, "unlock"), { a: "kept" });
  assert.deepEqual(await read(postgresStore(otherPool, "unlock"), "a"), ["kept"]);
});

test("a waiter gives up after lockTimeout, and a silent holder loses the lock after idleTimeout", async () => {
  await postgresStore(pool, "slow").exclusive(() =>
    assert.rejects(read(postgresStore(otherPool, "slow", { lockTimeout: 20 }), "a"), { message: /`lockTimeout`/ }),
  );
  const frozen = postgresStore(pool, "slow", { idleTimeout: 1000 });
  await frozen.exclusive(async () => {
    await write(frozen, { a: "before" });
    await write(postgresStore(otherPool, "slow"), { a: "taken over" });
    await assert.rejects(write(frozen, { a: "stale" }), { code: "store_failed" });
  });
  assert.deepEqual(await read(frozen, "a"), ["taken over"]);
});

test("a turn on an open vault takes six round trips", async () => {
  let queries = 0;
  const counting = intercepted(pool, (_, send) => (queries++, send()));
  const memory = await openVault(postgresStore(counting, "counted"), "counted");
  const counts = [];
  for (let n = 0; n < 9; n++) {
    queries = 0;
    await turn(memory, `Question ${n} about tides`);
    counts.push(queries);
  }
  await memory.close();
  // The first turn also looks for the thread, and upkeep runs beside a few.
  assert.equal(counts.sort((a, b) => a - b)[4], 6);
});

test("a deleted user leaves no row, even when another instance had the vault open", async () => {
  const [memory, neighbour] = await Promise.all(
    ["gone", "stays"].map((user) => openVault(postgresStore(pool, user), user)),
  );
  const errors = [];
  memory.on("error", (error) => errors.push(error));
  await Promise.all([turn(memory, "I keep bees"), turn(neighbour, "I keep goats")]);
  await postgresStore(otherPool, "gone").clear();
  await memory.close();
  assert.deepEqual([await rowsOf("gone"), errors], [0, []]);
  assert.equal((await texts(neighbour))[0], "I keep goats");
  await neighbour.close();
});

test("a role that may only use the table needs no more, and other failures name their remedy", async () => {
  const password = randomUUID();
  await admin.query(`CREATE SCHEMA app; CREATE TABLE orders (id int); CREATE ROLE limited LOGIN PASSWORD '${password}';
    GRANT USAGE ON SCHEMA app TO limited`);
  const limited = server.pool({ user: "limited", password });
  const fails = (pool, options, message) =>
    assert.rejects(write(postgresStore(pool, "ann", options), { a: "x" }), { code: "store_failed", message });
  await fails(limited, { schema: "app" }, /permission denied.*Grant/);
  await write(postgresStore(admin, "ann", { schema: "app" }), { a: "x" });
  await admin.query("GRANT SELECT, INSERT, UPDATE, DELETE ON app.kedge_records TO limited");
  await write(postgresStore(limited, "ann", { schema: "app" }), { a: null, b: "x" });

  await fails(pool, { schema: "missing" }, /"missing" does not exist.*Create the schema/);
  await fails(pool, { table: "orders" }, /not one that Kedge made/);
  await fails(server.pool({ database: "missing" }), {}, /Create the database/);
  await fails(server.pool({ options: "-c default_transaction_read_only=on" }), {}, /read-only.*primary/);
  const ended = new pg.Pool(server.config);
  await ended.end();
  await fails(ended, {}, /Could not connect.*pool is open/);
  for (const wrong of [undefined, "postgres://", new pg.Client(server.config)]) {
    assert.throws(() => postgresStore(wrong, "ann"), { code: "invalid_argument", message: /takes a pool/ });
  }
  assert.throws(() => postgresStore(pool, "ann", { lockTimeout: "1; --" }), { code: "invalid_argument" });
});
