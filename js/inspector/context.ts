// What every component can reach, and the hook that reads the vault.
import { createContext, type VNode } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { Memory } from "../sdk/index.js";
import type { InspectorEvents, ViewName } from "./types.js";
import type { Words } from "./words/index.js";

/** Where the user is. */
export interface Place {
  view: ViewName;
  query?: string;
  thread?: string;
  /** A message of `thread` to bring into view. */
  message?: string;
}

export interface Inspector {
  host: HTMLElement;
  memory: Memory;
  words: Words;
  place: Place;
  /** Grows whenever the view should read the vault again. */
  revision: number;
  go(place: Place): void;
  refresh(): void;
  /** Told of each read that a view makes, which keeps the panel busy until it ends. */
  onRead(read: Promise<unknown>): void;
  /** Opens a dialog in place of any that is open. `undefined` closes it. */
  open(dialog: VNode | undefined): void;
  /** Does `work`, then says `done` or what went wrong. */
  act(work: () => Promise<unknown>, done?: string): void;
  say(message: string): void;
  emit<E extends keyof InspectorEvents>(name: E, detail: InspectorEvents[E]): void;
}

export const InspectorContext = createContext(undefined as unknown as Inspector);
export const useInspector = (): Inspector => useContext(InspectorContext);

/**
 * The latest result of `read`, which runs again whenever the vault may have changed. At first it is `undefined`.
 * A read in the `background` does not hold up the view, and must catch its own errors.
 */
export function useVault<T>(read: (memory: Memory) => Promise<T>, { background = false } = {}): T | undefined {
  const { memory, revision, onRead } = useInspector();
  const [value, setValue] = useState<T>();
  useLayoutEffect(() => {
    // A slow read must not replace a later one.
    let isLatest = true;
    const reading = read(memory).then((result) => isLatest && setValue(result));
    if (!background) onRead(reading);
    return () => void (isLatest = false);
  }, [revision]);
  return value;
}
