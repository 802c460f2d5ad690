// A connection borrowed from the app's `pg` pool, and what its failures mean.
import { KedgeError } from "../errors.js";

/** The part of `pg`'s `PoolClient` that the store uses. */
export interface PostgresClient {
  query(text: string): Promise<unknown>;
  release(destroy?: boolean): void;
  on(event: "error", listener: (error: Error) => void): unknown;
  off(event: "error", listener: (error: Error) => void): unknown;
}

/** The part of `pg`'s `Pool` that the store uses. */
export interface PostgresPool {
  connect(): Promise<PostgresClient>;
}

export type Row = Record<string, string>;

const FULL = "53100";
const NOT_OURS = "The table is not one that Kedge made: choose another with the `table` option.";
const LOST =
  "The connection was lost, and the next call takes a new one. A write under way was stored whole or not at all.";
const SIGN_IN = "Check the pool's user and password.";

/** By SQLSTATE. */
const REMEDIES: Record<string, string> = {
  [FULL]: "Give the database more disk space.",
  "25006": "The pool must lead to the primary, not to a read-only replica.",
  "25P03": "The call was silent for longer than `idleTimeout`, so its lock was taken away.",
  "28000": SIGN_IN,
  "28P01": SIGN_IN,
  "3D000": "Create the database, or correct its name in the pool's settings.",
  "3F000": "Create the schema, or name another with the `schema` option.",
  "42501":
    "Grant the pool's role SELECT, INSERT, UPDATE and DELETE on the table. If the role may not create it, create it " +
    "as docs/servers.md shows.",
  "42703": NOT_OURS,
  "42P10": NOT_OURS,
  "53300": "Lower the pools' `max`, or raise the server's max_connections.",
  "55P03": "Another instance has held this vault for longer than `lockTimeout`. Try again.",
};

/** The SQLSTATE, or the system's code, behind a failure of a session. */
export function codeOf(error: unknown): string | undefined {
  return ((error as Error).cause as { code?: string } | undefined)?.code;
}

function failure(cause: unknown, doing: string, otherwise: string): KedgeError {
  const { code = "", message } = (cause ?? {}) as { code?: string; message?: string };
  // Node's error for a host with several addresses has a code and no message.
  const reason = message || code || String(cause);
  const text = `Could not ${doing} PostgreSQL: ${reason}. ${REMEDIES[code] ?? otherwise}`;
  return new KedgeError(code === FULL ? "store_full" : "store_failed", text.trimEnd(), { cause });
}

/** After one failure a session runs nothing more, and its connection is closed, which frees its locks. */
export class Session {
  #failure: unknown;
  readonly #client: PostgresClient;
  // The pool does not listen to a connection that is lent out, and an `error` that nobody hears ends the process.
  readonly #fail = (error: unknown): void => void (this.#failure ??= error);

  static async open(pool: PostgresPool): Promise<Session> {
    try {
      return new Session(await pool.connect());
    } catch (cause) {
      const remedy = "Check that the server is up, and that the pool is open and has a connection to spare.";
      throw failure(cause, "connect to", remedy);
    }
  }

  private constructor(client: PostgresClient) {
    this.#client = client;
    client.on("error", this.#fail);
  }

  /** Sends the statements in one round trip, and resolves to the rows of the last. */
  async run(doing: string, statements: string[]): Promise<Row[]> {
    try {
      if (this.#failure) throw this.#failure;
      const results = [await this.#client.query(statements.join(";\n"))].flat() as { rows: Row[] }[];
      return results.at(-1)?.rows ?? [];
    } catch (cause) {
      this.#fail(cause);
      const { severity, code } = (cause ?? {}) as { severity?: string; code?: string };
      const lost = !severity || code?.startsWith("57P");
      throw failure(cause, doing, lost ? LOST : "");
    }
  }

  end(): void {
    // A failed connection may yet report that it has closed, so it keeps its listener.
    if (!this.#failure) this.#client.off("error", this.#fail);
    this.#client.release(Boolean(this.#failure));
  }
}
