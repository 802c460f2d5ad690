// What the SQL stores share: the checks on names, and the way from a lock to a `Store`.
import { invalid } from "../arguments.js";
import type { Change, Store } from "../store.js";
import { queue } from "./queue.js";

export const DEFAULT_TABLE = "kedge_records";
const VAULT_BYTES = 512;
/** PostgreSQL would cut a longer name short, and so make two tables one. */
const IDENTIFIER_BYTES = 63;

function checkedText(value: string, what: string, limit: number): string {
  if (typeof value !== "string" || value === "") throw invalid(`${what} must be a string that is not empty`);
  // Every lone surrogate becomes the same UTF-8, and a NUL may end the text, so two names could become one.
  if (/[\0\p{Surrogate}]/u.test(value)) throw invalid(`${what} must not hold a NUL or half of a surrogate pair`);
  if (new TextEncoder().encode(value).length > limit) throw invalid(`${what} must be at most ${limit} bytes long`);
  return value;
}

export function vaultName(name: string): string {
  return checkedText(name, "the vault's name, such as the user's id,", VAULT_BYTES);
}

/** `name`, quoted so that SQL reads all of it as one name. */
export function identifier(name: string, what: string): string {
  return `"${checkedText(name, what, IDENTIFIER_BYTES).replaceAll('"', '""')}"`;
}

export function milliseconds(value: number, what: string): number {
  if (typeof value !== "number" || !(value >= 1)) throw invalid(`${what} must be a number of milliseconds, 1 or more`);
  return Math.min(Math.ceil(value), 2 ** 31 - 1);
}

/** One vault's records, while its lock is held. */
export interface Locked {
  read(names: readonly string[]): Promise<(Uint8Array | undefined)[]>;
  /** No name comes twice. */
  write(changes: readonly Change[]): Promise<void>;
  clear(): Promise<void>;
  /** It never rejects, since what was written stands however the lock ends. */
  unlock(): Promise<void>;
}

/** The last caller in each vault's line, by pool or connection. A line is deleted when it empties. */
const lines = new WeakMap<object, Map<string, Promise<unknown>>>();

function inLine<T>(database: object, vault: string, work: () => Promise<T>): Promise<T> {
  const last = lines.get(database) ?? new Map<string, Promise<unknown>>();
  const result = (last.get(vault) ?? Promise.resolve()).then(work);
  const leave = (): void => void (last.get(vault) === left && last.delete(vault));
  const left: Promise<void> = result.then(leave, leave);
  lines.set(database, last.set(vault, left));
  return result;
}

/** Callers in this process wait in line before they `lock`, so one busy vault never takes up a whole pool. */
export function lockingStore(database: object, vault: string, lock: () => Promise<Locked>): Store {
  const oneAtATime = queue();
  let held: Locked | undefined;

  function exclusive<T>(work: () => Promise<T>): Promise<T> {
    return inLine(database, vault, async () => {
      const locked = (held = await lock());
      try {
        return await work();
      } finally {
        held = undefined;
        await oneAtATime(() => locked.unlock());
      }
    });
  }

  function operate<T>(work: (locked: Locked) => Promise<T>): Promise<T> {
    const locked = held;
    return locked ? oneAtATime(() => work(locked)) : exclusive(() => operate(work));
  }

  return {
    read: (names) => operate((locked) => locked.read(names)),
    write: (changes) => operate((locked) => locked.write([...new Map(changes)])),
    clear: () => operate((locked) => locked.clear()),
    exclusive,
  };
}
