// Shares the work among the tabs on one vault: they sync in turn, and one listens for changes.
// This saves requests. Sync is correct without it, as it must be for processes that share a file store.
import { inBrowser } from "../modules.js";

const locks = inBrowser ? navigator.locks : undefined;

export class Tabs {
  leads = !locks;
  readonly #name: string;
  readonly #signal: AbortSignal;
  readonly #channel: BroadcastChannel | undefined;

  /** `onLead` is called when this tab takes over, and `onChange` when another has merged something. */
  constructor(device: string, signal: AbortSignal, onLead: () => void, onChange: () => void) {
    [this.#name, this.#signal] = [`kedge-sync-${device}`, signal];
    if (!locks) return;
    const channel = (this.#channel = new BroadcastChannel(this.#name));
    channel.onmessage = onChange;
    const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve));
    void stopped.then(() => channel.close());
    const lead = (): Promise<unknown> => {
      this.leads = true;
      onLead();
      return stopped;
    };
    // It rejects when sync is stopped while this tab still waits.
    locks.request(`${this.#name}-live`, { signal }, lead).catch(() => undefined);
  }

  async inTurn<T>(work: () => Promise<T>): Promise<T> {
    return locks ? locks.request(this.#name, { signal: this.#signal }, work) : work();
  }

  announceChange(): void {
    if (!this.#signal.aborted) this.#channel?.postMessage(null);
  }
}
