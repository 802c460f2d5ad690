import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { conformance } from "kedge/conformance";
import { sqliteStore } from "kedge/sql";
import { scratchFolder } from "../support/scratch.mjs";
import { checkNames, read, write } from "./sql-support.mjs";

const newPath = () => join(scratchFolder(), "app.db");

for (const [name, check] of Object.entries(conformance)) {
  test(`sqliteStore, with a connection for each store, ${name}`, () => {
    const path = newPath();
    return check(() => sqliteStore(new DatabaseSync(path), "ann"));
  });
  test(`sqliteStore, in memory, ${name}`, () => {
    const database = new DatabaseSync(":memory:");
    return check(() => sqliteStore(database, "ann"));
  });
}

test("names of vaults and tables stay text", () => {
  const database = new DatabaseSync(":memory:");
  return checkNames((vault, options) => sqliteStore(database, vault, options));
});

for (const journal of ["DELETE", "WAL"]) {
  for (const whose of ["the same", "another"]) {
    test(`a write waits for the app's transaction on ${whose} connection and is no part of it (${journal})`, async () => {
      const path = newPath();
      const database = new DatabaseSync(path);
      // If SQLite did the waiting, the thread would be blocked and the rollback would never come.
      database.exec(`PRAGMA journal_mode = ${journal}; PRAGMA busy_timeout = 3600000`);
      const app = whose === "another" ? new DatabaseSync(path) : database;
      app.exec("BEGIN EXCLUSIVE; CREATE TABLE orders (id)");
      const hurried = sqliteStore(database, "bob", { busyTimeout: 10 });
      await assert.rejects(write(hurried, { a: "x" }), { code: "store_failed", message: /`busyTimeout`/ });
      const store = sqliteStore(database, "ann");
      await Promise.all([write(store, { a: "kept" }), sleep(30).then(() => app.exec("ROLLBACK"))]);
      assert.deepEqual(await read(store, "a"), ["kept"]);
    });
  }
}

test("a locked vault holds up neither another vault nor the app, whose settings stay", async () => {
  const path = newPath();
  const [database, other] = [new DatabaseSync(path), new DatabaseSync(path)];
  database.exec("PRAGMA busy_timeout = 77; PRAGMA synchronous = 1; PRAGMA secure_delete = FAST");
  const store = sqliteStore(database, "ann");
  await store.exclusive(async () => {
    await write(store, { a: "x" });
    await write(sqliteStore(other, "bob"), { a: "y" });
    other.exec("CREATE TABLE orders (id)");
  });
  const setting = (name) => Object.values(database.prepare(`PRAGMA ${name}`).get())[0];
  assert.deepEqual(["busy_timeout", "synchronous", "secure_delete"].map(setting), [77, 1, 2]);
  assert.deepEqual(readdirSync(`${path}-kedge-locks`), []);
});

test("a holder that has lost the lock cannot write", async () => {
  const path = newPath();
  const store = sqliteStore(new DatabaseSync(path), "ann");
  await store.exclusive(async () => {
    rmSync(`${path}-kedge-locks`, { recursive: true });
    await assert.rejects(write(store, { a: "stale" }), { code: "store_failed", message: /lock was lost/ });
  });
  assert.deepEqual(await read(store, "a"), [undefined]);
});

test("replaced, deleted and cleared bytes are not left in the file", async () => {
  const path = newPath();
  const database = new DatabaseSync(path);
  const [ann, bob] = [sqliteStore(database, "ann"), sqliteStore(database, "bob")];
  await write(ann, { a: "secret ".repeat(5000), b: "secret" });
  await write(bob, { a: "secret ".repeat(5000) });
  await write(ann, { a: "new", b: null });
  await bob.clear();
  assert.equal(readFileSync(path).includes("secret"), false);
});

test("a write with no room is store_full and changes nothing, and other failures name their remedy", async () => {
  const path = newPath();
  const database = new DatabaseSync(path);
  const store = sqliteStore(database, "ann");
  await write(store, { a: "old" });
  database.exec("CREATE TABLE orders (id); PRAGMA max_page_count = 20");
  await assert.rejects(write(store, { a: "new", b: "x".repeat(1 << 20) }), { code: "store_full" });
  assert.deepEqual(await read(store, "a", "b"), ["old", undefined]);

  const fails = (store, message) => assert.rejects(write(store, { a: "x" }), { code: "store_failed", message });
  await fails(sqliteStore(database, "ann", { table: "orders" }), /not one that Kedge made/);
  await fails(sqliteStore(new DatabaseSync(path, { readOnly: true }), "ann"), /Open the database for writing/);
  database.close();
  await fails(store, /Close each memory before/);
  assert.throws(() => sqliteStore(path, "ann"), { code: "invalid_argument", message: /DatabaseSync/ });
});
