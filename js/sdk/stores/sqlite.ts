// A store in SQLite, on a connection that the app has opened and may go on using.
//
// SQLite's own lock covers the whole file, and waiting for it blocks the thread: two connections in one process would
// wait for each other until they timed out. So no transaction here spans an `await`, a busy database is waited for
// with timers, and `exclusive` is a lock of the vault's own, in a folder beside the file.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { invalid, options as checked } from "../arguments.js";
import { KedgeError } from "../errors.js";
import type { Store } from "../store.js";
import { acquire, type Lock } from "./file-lock.js";
import { DEFAULT_TABLE, identifier, type Locked, lockingStore, milliseconds, vaultName } from "./sql.js";

/** The part of `node:sqlite`'s `DatabaseSync` that the store uses. */
export interface SqliteDatabase {
  exec(sql: string): unknown;
  prepare(sql: string): {
    get(...values: string[]): unknown;
    run(...values: (string | Uint8Array)[]): unknown;
  };
}

export interface SqliteOptions {
  /** `kedge_records` by default. It is created if it is missing. */
  table?: string;
  /** How long a call waits for someone else's transaction to end, in milliseconds. 30 seconds by default. */
  busyTimeout?: number;
}

/** Another connection has a transaction open, or the app has one on this connection. */
const BUSY = /is locked|(within|inside) a transaction/;
const FULL = /disk is full|ENOSPC|EDQUOT/;
const REMEDIES: [RegExp, string][] = [
  [
    BUSY,
    "Another transaction stayed open for longer than `busyTimeout`. Commit it sooner, or give Kedge its own file.",
  ],
  [FULL, "Give the database more room."],
  [/readonly|EACCES|EROFS/, "Open the database for writing, in a folder that this process may write to."],
  [/not open/, "Close each memory before its database."],
  [/no such column|has no column|ON CONFLICT/, "The table is not one that Kedge made: choose another with `table`."],
];
const LONGEST_PAUSE_MS = 50;

function failure(cause: unknown, doing: string): KedgeError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  const remedy = REMEDIES.find(([pattern]) => pattern.test(reason))?.[1] ?? "";
  const message = `Could not ${doing} SQLite: ${reason}. ${remedy}`.trimEnd();
  return new KedgeError(FULL.test(reason) ? "store_full" : "store_failed", message, { cause });
}

/** Runs `work` with a pragma set, and gives the app its own setting back. */
function withPragma<T>(database: SqliteDatabase, name: string, value: number, work: () => T): T {
  const [before] = Object.values(database.prepare(`PRAGMA ${name}`).get() as object).map(Number);
  if (before === value) return work();
  database.exec(`PRAGMA ${name} = ${value}`);
  try {
    return work();
  } finally {
    // secure_delete reports FAST as 2, but takes a 2 to mean ON.
    database.exec(`PRAGMA ${name} = ${name === "secure_delete" && before === 2 ? "FAST" : before}`);
  }
}

function transaction<T>(database: SqliteDatabase, begin: string, work: () => T): T {
  database.exec(begin);
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } catch (error) {
    try {
      database.exec("ROLLBACK");
    } catch {
      // After some errors, such as a full disk, SQLite has rolled back already.
    }
    throw error;
  }
}

/** Locks the folder `line`, which is there only while someone wants it, so that a deleted user leaves none. */
async function lockFolder(line: string): Promise<Lock> {
  mkdirSync(line, { recursive: true });
  const lock = await acquire(line).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  // The last holder removed the folder just as this process came to it.
  if (!lock) return lockFolder(line);
  return {
    folder: lock.folder,
    release() {
      try {
        lock.release();
        rmdirSync(line);
      } catch {
        // Someone is waiting in it. A lock that could not be removed is taken over once its heartbeat has stopped.
      }
    },
  };
}

/** The vault named `vault`, usually for its user, in a table that all vaults share. It needs a passphrase or key. */
export function sqliteStore(database: SqliteDatabase, vault: string, options?: SqliteOptions): Store {
  if (typeof database?.prepare !== "function" || typeof database.exec !== "function") {
    throw invalid(
      'sqliteStore takes a database, such as new DatabaseSync(path) from "node:sqlite", and then the vault\'s name',
    );
  }
  const { table: name = DEFAULT_TABLE, busyTimeout = 30_000 } = checked(options);
  const table = `main.${identifier(name, "table")}`;
  // SQLite ignores the case of a table's name.
  const lockName = `${table.toLowerCase()} ${vaultName(vault)}`;
  const patience = milliseconds(busyTimeout, "busyTimeout");
  const create = `CREATE TABLE IF NOT EXISTS ${table} (
    vault TEXT NOT NULL, name TEXT NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (vault, name))`;
  // Some drivers bind an empty array as NULL.
  const upsert = `INSERT INTO ${table} (vault, name, bytes) VALUES (?, ?, coalesce(?, x''))
    ON CONFLICT (vault, name) DO UPDATE SET bytes = excluded.bytes`;

  async function whenFree<T>(doing: string, work: () => T): Promise<T> {
    const start = performance.now();
    for (let pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        return withPragma(database, "busy_timeout", 0, work);
      } catch (cause) {
        if (!BUSY.test(String(cause)) || performance.now() - start >= patience) throw failure(cause, doing);
      }
      // Unevenly, so that two processes do not keep meeting.
      await sleep(pause * Math.random());
    }
  }

  async function lockVault(): Promise<Lock | undefined> {
    const { file } = await whenFree("open", () => database.prepare("PRAGMA database_list").get() as { file: string });
    // No other connection can reach a database in memory.
    if (!file) return undefined;
    const line = join(`${file}-kedge-locks`, createHash("sha256").update(lockName).digest("hex"));
    return lockFolder(line).catch((cause: unknown) => Promise.reject(failure(cause, "lock the vault in")));
  }

  return lockingStore(database, lockName, async (): Promise<Locked> => {
    const lock = await lockVault();
    const whileHeld = <T>(begin: string, work: () => T): T =>
      transaction(database, begin, () => {
        database.exec(create);
        const result = work();
        if (lock && !existsSync(lock.folder)) throw new Error("the lock was lost while this process was paused");
        return result;
      });
    // synchronous = EXTRA flushes each commit in every journal mode, and secure_delete zeroes what it frees.
    const commit = (doing: string, work: () => void): Promise<void> =>
      whenFree(doing, () =>
        withPragma(database, "synchronous", 3, () =>
          withPragma(database, "secure_delete", 1, () => whileHeld("BEGIN IMMEDIATE", work)),
        ),
      );
    return {
      read: (names) =>
        whenFree("read from", () =>
          whileHeld("BEGIN", () => {
            const select = database.prepare(`SELECT bytes FROM ${table} WHERE vault = ? AND name = ?`);
            return names.map((name) => (select.get(vault, name) as { bytes: Uint8Array } | undefined)?.bytes);
          }),
        ),
      write: (changes) =>
        commit("write to", () => {
          const [put, remove] = [
            database.prepare(upsert),
            database.prepare(`DELETE FROM ${table} WHERE vault = ? AND name = ?`),
          ];
          for (const [name, bytes] of changes) {
            if (bytes) put.run(vault, name, bytes);
            else remove.run(vault, name);
          }
        }),
      clear: () =>
        commit("clear the vault in", () => database.prepare(`DELETE FROM ${table} WHERE vault = ?`).run(vault)),
      unlock: async () => lock?.release(),
    };
  });
}
