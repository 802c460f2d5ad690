// A store in a Durable Object's SQLite. A row there holds at most 2 MB, so a value is stored in parts.
import { KedgeError, toKedgeError } from "../errors.js";
import type { Change, Store } from "../store.js";
import { queue } from "./queue.js";

/** The part of Cloudflare's `DurableObjectStorage` that the store uses. */
export interface SqliteStorage {
  sql: { exec(query: string, ...bindings: unknown[]): { toArray(): Record<string, unknown>[] } };
  transactionSync<T>(work: () => T): T;
  sync(): Promise<void>;
}

const PART_BYTES = 1 << 20;
const CREATE = `CREATE TABLE IF NOT EXISTS kedge_records (
  name TEXT NOT NULL, part INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (name, part))`;
const PUT = "INSERT INTO kedge_records VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET bytes = excluded.bytes";

// One object is the only one with its data, but it may make several stores, and its requests interleave.
const locks = new WeakMap<SqliteStorage, Store["exclusive"]>();

function read({ sql }: SqliteStorage, name: string): Uint8Array | undefined {
  const rows = sql.exec("SELECT bytes FROM kedge_records WHERE name = ? ORDER BY part", name).toArray();
  const parts = rows.map((row) => new Uint8Array(row.bytes as ArrayBuffer));
  if (parts.length <= 1) return parts[0];
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.forEach((part, number) => whole.set(part, number * PART_BYTES));
  return whole;
}

function apply({ sql }: SqliteStorage, [name, bytes]: Change): void {
  const parts = bytes ? Math.max(1, Math.ceil(bytes.length / PART_BYTES)) : 0;
  for (let part = 0; bytes && part < parts; part++) {
    sql.exec(PUT, name, part, bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES));
  }
  sql.exec("DELETE FROM kedge_records WHERE name = ? AND part >= ?", name, parts);
}

/** A store in `ctx.storage` of a SQLite Durable Object, in the table `kedge_records`. It needs a passphrase or key. */
export function durableObjectStore(storage: SqliteStorage): Store {
  if (typeof storage?.transactionSync !== "function") {
    throw new KedgeError("invalid_argument", "durableObjectStore takes the ctx.storage of a SQLite Durable Object");
  }
  const exclusive = locks.get(storage) ?? queue();
  locks.set(storage, exclusive);

  async function attempt<T>(doing: string, work: () => T | Promise<T>): Promise<T> {
    try {
      // Each time, since the app's own `deleteAll` drops the table.
      storage.sql.exec(CREATE);
      return await work();
    } catch (cause) {
      const code = String(cause).includes("SQLITE_FULL") ? "store_full" : "store_failed";
      throw toKedgeError(cause, code, `Could not ${doing} the Durable Object's storage`);
    }
  }
  const commit = (work: () => void): Promise<void> =>
    attempt("write to", () => {
      storage.transactionSync(work);
      return storage.sync();
    });

  return {
    read: (names) => attempt("read", () => names.map((name) => read(storage, name))),
    write: (changes) => commit(() => changes.forEach((change) => apply(storage, change))),
    clear: () => commit(() => void storage.sql.exec("DELETE FROM kedge_records")),
    exclusive,
  };
}
