// Node's store: a file for each record, so a write costs only what it changes and leaves no old copy.
//
// A write is prepared in the lock holder's folder, as `<name>.bin` or an empty `<name>.deleted`. Renaming
// that folder to `kedge-committed` is the commit. Its files then move into `kedge-records`; if the process
// dies first, whoever comes next moves the rest.
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { open, readFile, rm } from "node:fs/promises";
import { join, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { KedgeError, toKedgeError } from "../errors.js";
import type { Change, Store } from "../store.js";
import { acquire, type Lock } from "./file-lock.js";
import { queue } from "./queue.js";

const NAME = /^[a-z0-9-]{1,64}$/;
const FULL = ["ENOSPC", "EDQUOT", "EFBIG"];
const OPEN_FILES = 32;

async function attempt<T>(doing: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    const full = FULL.includes((cause as NodeJS.ErrnoException).code ?? "");
    throw toKedgeError(cause, full ? "store_full" : "store_failed", doing);
  }
}

/** Maps a few items at a time, to stay under the limit on open files. Nothing still runs when it rejects. */
async function inBatches<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += OPEN_FILES) {
    // `async`, so that work which throws at once does not leave the rest of its batch running.
    const batch = items.slice(start, start + OPEN_FILES).map(async (item) => work(item));
    for (const outcome of await Promise.allSettled(batch)) {
      if (outcome.status === "rejected") throw outcome.reason;
      results.push(outcome.value);
    }
  }
  return results;
}

function fileName(name: string, ending: ".bin" | ".deleted"): string {
  if (!NAME.test(name)) throw new Error("a record's name must be 1 to 64 characters of a-z, 0-9 and -");
  return name + ending;
}

async function writeDurably(file: string, bytes: Uint8Array | null): Promise<void> {
  const handle = await open(file, "w", 0o600);
  try {
    if (bytes) await handle.writeFile(bytes).then(() => handle.datasync());
  } finally {
    await handle.close();
  }
}

async function syncFolder(folder: string): Promise<void> {
  // Windows cannot flush a folder.
  if (process.platform === "win32") return;
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

async function readIfThere(file: string): Promise<Uint8Array | undefined> {
  try {
    const { buffer, byteOffset, byteLength } = await readFile(file);
    return new Uint8Array(buffer, byteOffset, byteLength);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** A store in `directory`, which is created if need be. Processes may share it. */
export function fileStore(directory: string | URL): Store {
  const path = directory instanceof URL && directory.protocol === "file:" ? fileURLToPath(directory) : directory;
  if (typeof path !== "string" || !path) {
    throw new KedgeError("invalid_argument", "fileStore needs the path of a directory");
  }
  const root = resolve(path);
  const records = join(root, "kedge-records");
  const committed = join(root, "kedge-committed");
  const line = join(root, "kedge-lock");
  const inTurn = queue();
  const oneAtATime = queue();
  let held: Lock | undefined;

  function exclusive<T>(work: () => Promise<T>): Promise<T> {
    return inTurn(async () => {
      const lock = await attempt(`Could not open ${root}`, () => {
        mkdirSync(line, { recursive: true, mode: 0o700 });
        return acquire(line);
      });
      held = lock;
      try {
        return await work();
      } finally {
        held = undefined;
        await attempt(`Could not unlock ${root}`, async () => lock.release());
      }
    });
  }

  function requireHeld(lock: Lock): void {
    if (!existsSync(lock.folder)) throw new Error("the lock was lost while this process was paused");
  }

  async function moveCommitted(): Promise<void> {
    if (!existsSync(committed)) return;
    mkdirSync(records, { recursive: true, mode: 0o700 });
    for (const file of readdirSync(committed)) {
      const { name, ext } = parse(file);
      if (ext === ".bin") {
        renameSync(join(committed, file), join(records, file));
      } else {
        rmSync(join(records, `${name}.bin`), { force: true });
        rmSync(join(committed, file));
      }
    }
    rmdirSync(committed);
    await syncFolder(records);
  }

  function operate<T>(doing: string, work: (lock: Lock) => Promise<T>): Promise<T> {
    const lock = held;
    if (!lock) return exclusive(() => operate(doing, work));
    return oneAtATime(() =>
      attempt(`Could not ${doing} ${root}`, async () => {
        requireHeld(lock);
        await moveCommitted();
        return work(lock);
      }),
    );
  }

  async function write(lock: Lock, changes: readonly Change[]): Promise<void> {
    const staged = join(lock.folder, "staged");
    mkdirSync(staged, 0o700);
    try {
      await inBatches([...new Map(changes)], ([name, bytes]) =>
        writeDurably(join(staged, fileName(name, bytes ? ".bin" : ".deleted")), bytes),
      );
      await syncFolder(staged);
      renameSync(staged, committed);
    } catch (error) {
      rmSync(staged, { recursive: true, force: true });
      throw error;
    }
    await syncFolder(root);
    await moveCommitted();
  }

  return {
    read: (names) =>
      operate("read from", async (lock) => {
        const values = await inBatches(names, async (name) => readIfThere(join(records, fileName(name, ".bin"))));
        requireHeld(lock);
        return values;
      }),
    write: (changes) => operate("write to", (lock) => write(lock, changes)),
    clear: () =>
      operate("clear", async (lock) => {
        if (!existsSync(records)) return;
        const cleared = join(lock.folder, "cleared");
        renameSync(records, cleared);
        await syncFolder(root);
        await rm(cleared, { recursive: true });
      }),
    exclusive,
  };
}
