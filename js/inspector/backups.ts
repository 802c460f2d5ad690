// When to ask for a backup. Only dates are kept, in localStorage, under the element's `name`.
import type { Context } from "./context.js";

const DAY = 24 * 60 * 60 * 1000;
const QUIET_DAYS = { exported: 30, postponed: 7 };

export type Mark = keyof typeof QUIET_DAYS;

/** Stands in where the page may not use localStorage. */
const unstored = new Map<string, number>();

function keyOf(context: Context, mark: Mark): string {
  return `kedge-inspector ${mark} ${context.attribute("name") ?? "default"}`;
}

export function markedAt(context: Context, mark: Mark): number {
  try {
    return Number(localStorage.getItem(keyOf(context, mark)));
  } catch {
    return unstored.get(keyOf(context, mark)) ?? 0;
  }
}

export function setMark(context: Context, mark: Mark, at: number): void {
  try {
    localStorage.setItem(keyOf(context, mark), String(at));
  } catch {
    unstored.set(keyOf(context, mark), at);
  }
}

/** Whether the vault is on this device only, and the user has neither exported it nor said "not now" lately. */
export function backupIsDue(context: Context): boolean {
  const { state, syncedAt } = context.memory.account.status;
  const isSynced = state !== "off" && (state !== "failed" || syncedAt !== undefined);
  const isRecent = (mark: Mark): boolean => Date.now() - markedAt(context, mark) < QUIET_DAYS[mark] * DAY;
  return !isSynced && !isRecent("exported") && !isRecent("postponed");
}
