// A store in PostgreSQL: a row for each record, and an advisory lock for each vault.
//
// `exclusive` borrows one connection and does everything on it, so a pool of any size makes progress and nothing can
// be written once the lock is lost. The lock is the session's, since it must outlast the commit of each write. A
// transaction is open all the same, from the lock to the unlock: that lets the server time out a frozen holder, and
// keeps a pooler such as PgBouncer from handing the session to another client.
//
// Several statements go in each round trip, which rules out parameters. So every value is sent as base64, whose
// alphabet cannot end a literal.
import { Buffer } from "node:buffer";
import { invalid, options as checked } from "../arguments.js";
import { type Change, HEAD, type Store } from "../store.js";
import { codeOf, type PostgresPool, type Row, Session } from "./postgres-session.js";
import { DEFAULT_TABLE, identifier, type Locked, lockingStore, milliseconds, vaultName } from "./sql.js";

export interface PostgresOptions {
  /** `kedge_records` by default. It is created if it is missing. */
  table?: string;
  /** By default the connection's `search_path` decides. */
  schema?: string;
  /** How long a call waits for another instance to leave the vault, in milliseconds. 30 seconds by default. */
  lockTimeout?: number;
  /** How long a silent instance keeps the vault's lock, in milliseconds. 60 seconds by default. */
  idleTimeout?: number;
}

const UNDEFINED_TABLE = "42P01";
/** A large write goes in several round trips, so that it is never in memory as one string. */
const BATCH_BYTES = 4 << 20;
/** Whatever the default is, since a read must see what the last holder of the lock committed. */
const BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED";
const DURABLY =
  "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";

function bytea(bytes: Uint8Array): string {
  return `decode('${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64")}', 'base64')`;
}

function text(value: string): string {
  return `convert_from(${bytea(Buffer.from(value))}, 'UTF8')`;
}

/** Advisory locks are named by 64 bits. Two names that share them only wait for each other. */
function lockKey(name: string): string {
  return `('x' || left(encode(sha256(${bytea(Buffer.from(name))}), 'hex'), 16))::bit(64)::bigint`;
}

function batches(changes: readonly Change[]): Change[][] {
  const all: Change[][] = [];
  let room = 0;
  for (const change of changes) {
    const size = change[0].length + (change[1]?.length ?? 0);
    if (size >= room) {
      all.push([]);
      room = BATCH_BYTES;
    }
    all.at(-1)?.push(change);
    room -= size;
  }
  return all;
}

function valuesOf(names: readonly string[], rows: Row[]): (Uint8Array | undefined)[] {
  const found = new Map(rows.map((row) => [row.name, row.bytes]));
  return names
    .map((name) => found.get(name))
    .map((base64) => (base64 === undefined ? undefined : new Uint8Array(Buffer.from(base64, "base64"))));
}

/** The vault named `vault`, usually for its user, in a table that all vaults share. It needs a passphrase or key. */
export function postgresStore(pool: PostgresPool, vault: string, options?: PostgresOptions): Store {
  // A `Client` has `connect` too, but it is one connection, and cannot lend it.
  if (typeof pool?.connect !== "function" || "connectionParameters" in pool) {
    throw invalid("postgresStore takes a pool, such as new pg.Pool(), and then the vault's name");
  }
  const { table: name = DEFAULT_TABLE, schema, lockTimeout = 30_000, idleTimeout = 60_000 } = checked(options);
  const bareTable = identifier(name, "table");
  const table = schema === undefined ? bareTable : `${identifier(schema, "schema")}.${bareTable}`;
  const owner = text(vaultName(vault));
  // Without the schema, since one instance may name it and another find it by its search path.
  const lockName = `kedge ${bareTable} ${vault}`;
  const timeouts = [
    `SET LOCAL lock_timeout = ${milliseconds(lockTimeout, "lockTimeout")}`,
    `SET LOCAL idle_in_transaction_session_timeout = ${milliseconds(idleTimeout, "idleTimeout")}`,
  ];
  const commit = [DURABLY, "COMMIT AND CHAIN", ...timeouts];
  const rowsNamed = (names: readonly string[]): string =>
    `FROM ${table} WHERE vault = ${owner} AND name IN (${names.map(text).join(", ")})`;
  const select = (names: readonly string[]): string =>
    `SELECT name, encode(bytes, 'base64') AS bytes ${rowsNamed(names)}`;

  function apply(changes: readonly Change[]): string[] {
    const deleted = changes.flatMap(([name, bytes]) => (bytes ? [] : [name]));
    const rows = changes.flatMap(([name, bytes]) => (bytes ? [`(${owner}, ${text(name)}, ${bytea(bytes)})`] : []));
    const upsert = `INSERT INTO ${table} (vault, name, bytes) VALUES ${rows.join(", ")}
      ON CONFLICT (vault, name) DO UPDATE SET bytes = excluded.bytes`;
    return [...(deleted.length > 0 ? [`DELETE ${rowsNamed(deleted)}`] : []), ...(rows.length > 0 ? [upsert] : [])];
  }

  async function createTable(): Promise<void> {
    const session = await Session.open(pool);
    // `IF NOT EXISTS` alone fails when two instances run it at once.
    const creating = session.run(`create the table ${table} in`, [
      BEGIN,
      ...timeouts,
      `SELECT pg_advisory_xact_lock(${lockKey(`kedge ${bareTable}`)})`,
      `CREATE TABLE IF NOT EXISTS ${table} (
        vault text COLLATE "C", name text COLLATE "C", bytes bytea NOT NULL, PRIMARY KEY (vault, name))`,
      "COMMIT",
    ]);
    await creating.finally(() => session.end());
  }

  async function lock(): Promise<Locked> {
    const session = await Session.open(pool);
    const key = lockKey(lockName);
    // Every call starts by reading the head, so it comes back with the lock.
    let head: Row[] | undefined;
    try {
      head = await session.run("lock the vault in", [
        BEGIN,
        ...timeouts,
        `SELECT pg_advisory_lock(${key})`,
        select([HEAD]),
      ]);
    } catch (error) {
      session.end();
      throw error;
    }
    return {
      async read(names) {
        if (names.length === 0) return [];
        const known = names.every((name) => name === HEAD) ? head : undefined;
        return valuesOf(names, known ?? (await session.run("read from", [select(names)])));
      },
      async write(changes) {
        head = undefined;
        const all = batches(changes);
        for (const batch of all)
          await session.run("write to", [...apply(batch), ...(batch === all.at(-1) ? commit : [])]);
      },
      async clear() {
        head = undefined;
        await session.run("clear the vault in", [`DELETE FROM ${table} WHERE vault = ${owner}`, ...commit]);
      },
      async unlock() {
        // If this fails the connection is closed, which frees the lock as well.
        await session
          .run("unlock the vault in", [`SELECT pg_advisory_unlock(${key})`, "ROLLBACK"])
          .catch(() => undefined);
        session.end();
      },
    };
  }

  return lockingStore(pool, `${table} ${vault}`, () =>
    lock().catch((error: unknown) =>
      codeOf(error) === UNDEFINED_TABLE ? createTable().then(lock) : Promise.reject(error),
    ),
  );
}
