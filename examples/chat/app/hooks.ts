// Keeps the page in step with a vault and with the address bar.
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Vault } from "./vaults.js";

/** An import changes the vault many times a second. */
const SETTLE_MS = 120;

/** What `read` gives, read again whenever the vault changes. */
export function useStored<T>(vault: Vault, read: () => Promise<T[]>): T[] {
  const [items, setItems] = useState<T[]>([]);
  useEffect(() => {
    let due: ReturnType<typeof setTimeout> | undefined;
    const refresh = (): void => void read().then(setItems, console.error);
    refresh();
    return vault.onChange(() => {
      clearTimeout(due);
      due = setTimeout(refresh, SETTLE_MS);
    });
  }, [vault]);
  return items;
}

/** The address's fragment, as `#thread=ID`, `#sample=ID` or `#devices`. */
export function useRoute(): URLSearchParams {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return new URLSearchParams(hash.slice(1));
}

export function threadHash(id: string = `chat-${crypto.randomUUID().slice(0, 8)}`): string {
  return `#${new URLSearchParams({ thread: id })}`;
}

export function sampleHash(id: string = crypto.randomUUID().slice(0, 8)): string {
  return `#${new URLSearchParams({ sample: id })}`;
}

/** Moves the focus to the element given this ref when a panel opens, and back to where it was when the panel closes. */
export function usePanelFocus(isOpen: boolean): RefObject<HTMLButtonElement | null> {
  const first = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (!isOpen) return;
    const opener = document.activeElement as HTMLElement | null;
    first.current?.focus();
    return () => opener?.focus();
  }, [isOpen]);
  return first;
}
