// A first-come lock between processes, made of folders, since Node has no flock.
//
// Each contender makes a folder named `<ticket>.<machine>.<pid>.<random>`, and the first in order holds the
// lock. Another's folder is removed at once if its process has ended. Where that cannot be known (another
// container, a reused pid, a terminated thread), it is removed when its heartbeat has stopped.
// The holder prepares every change inside its folder, so one that was wrongly given up on commits nothing.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmSync, statSync, utimes } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const HEARTBEAT_MS = 2_000;
const SILENCE_MS = 15_000;
const POLL_MS = 2;
const TICKET_DIGITS = 12;
const CONTENDER = /^\d+\.\w+\.\d+\./;

export interface Lock {
  /** The holder's own folder. It is gone if the lock has been taken away. */
  folder: string;
  release(): void;
}

let machine: string | undefined;

/** Names the set of processes among which a pid means the same thing. */
function thisMachine(): string {
  if (machine) return machine;
  const namespace = existsSync("/proc/self/ns/pid") ? readlinkSync("/proc/self/ns/pid") : "";
  return (machine = createHash("sha256").update(`${hostname()} ${namespace}`).digest("hex").slice(0, 16));
}

function hasEnded(contender: string): boolean {
  const [, itsMachine, pid] = contender.split(".");
  if (itsMachine !== thisMachine()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** A function that says whether a folder has stayed untouched for too long, by this process's clock alone. */
function silenceWatch(): (folder: string) => boolean {
  let last = { beat: "", since: 0 };
  return (folder) => {
    const beat = `${folder} ${statSync(folder, { throwIfNoEntry: false })?.mtimeMs}`;
    if (beat !== last.beat) last = { beat, since: performance.now() };
    return performance.now() - last.since > SILENCE_MS;
  };
}

function contenders(line: string): string[] {
  const names = readdirSync(line).filter((name) => CONTENDER.test(name));
  return names.sort();
}

/** Waits until `me` is first in `line`. False if it has to queue again. */
async function reachFront(line: string, me: string): Promise<boolean> {
  let names = contenders(line);
  // A later ticket that is there already may have looked before `me` appeared, and gone ahead.
  if (names.at(-1) !== me) return false;
  const isSilent = silenceWatch();
  for (; names.includes(me); names = contenders(line)) {
    const first = names[0] ?? me;
    if (first === me) return true;
    const folder = join(line, first);
    if (!hasEnded(first) && !isSilent(folder)) {
      await sleep(POLL_MS);
      continue;
    }
    try {
      // One rename, so that its owner cannot commit a half-deleted change.
      renameSync(folder, join(line, me, first));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
  }
  return false;
}

/** Waits for the lock whose contenders queue in the folder `line`. */
export async function acquire(line: string): Promise<Lock> {
  for (;;) {
    const ticket = String(parseInt(contenders(line).at(-1) ?? "0") + 1).padStart(TICKET_DIGITS, "0");
    const me = [ticket, thisMachine(), process.pid, randomUUID()].join(".");
    const folder = join(line, me);
    mkdirSync(folder);
    const heartbeat = setInterval(() => utimes(folder, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
    const release = (): void => {
      clearInterval(heartbeat);
      rmSync(folder, { recursive: true, force: true });
    };
    let first = false;
    try {
      first = await reachFront(line, me);
    } finally {
      if (!first) release();
    }
    if (first) return { folder, release };
  }
}
