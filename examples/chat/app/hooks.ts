// Keeps the page in step with a vault and with the address bar.
import type { Memory } from "kedge";
import { useEffect, useState } from "preact/hooks";

/** What `read` gives, read again whenever the vault changes. */
export function useStored<T>(memory: Memory, read: () => Promise<T[]>): T[] {
  const [items, setItems] = useState<T[]>([]);
  useEffect(() => {
    const refresh = (): void => void read().then(setItems, console.error);
    refresh();
    return memory.on("change", refresh);
  }, [memory]);
  return items;
}

/** The address's fragment, as `#thread=ID` or `#devices`. */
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
