// When to ask for a backup. Only dates are kept, in localStorage, under the element's `name`.
import type { Inspector } from "./context.js";

const DAY = 24 * 60 * 60 * 1000;
const QUIET_DAYS = { exported: 30, postponed: 7 };

export type Mark = keyof typeof QUIET_DAYS;

/** Stands in where the page may not use localStorage. */
const unstored = new Map<string, number>();

function keyOf(inspector: Inspector, mark: Mark): string {
  return `kedge-inspector ${mark} ${inspector.host.getAttribute("name") ?? "default"}`;
}

export function markedAt(inspector: Inspector, mark: Mark): number {
  try {
    return Number(localStorage.getItem(keyOf(inspector, mark)));
  } catch {
    return unstored.get(keyOf(inspector, mark)) ?? 0;
  }
}

export function setMark(inspector: Inspector, mark: Mark, at: number): void {
  try {
    localStorage.setItem(keyOf(inspector, mark), String(at));
  } catch {
    unstored.set(keyOf(inspector, mark), at);
  }
}

/** Whether the vault is on this device only, and the user has neither exported it nor said "not now" lately. */
export function backupIsDue(inspector: Inspector): boolean {
  const { state, syncedAt } = inspector.memory.account.status;
  const isSynced = state !== "off" && (state !== "failed" || syncedAt !== undefined);
  const isRecent = (mark: Mark): boolean => Date.now() - markedAt(inspector, mark) < QUIET_DAYS[mark] * DAY;
  return !isSynced && !isRecent("exported") && !isRecent("postponed");
}
