// Runs the engine against a store: locks it, feeds the engine what it halts for, and makes its writes.
import { hex, invalid, json, type Secrets, time } from "./arguments.js";
import type { CheckedEmbedder } from "./embedder.js";
import { fromCore, KedgeError, toKedgeError } from "./errors.js";
import { Emitter } from "./events.js";
import { type Core, inBrowser } from "./modules.js";
import { useTable, useTokenizer } from "./parts.js";
import type { Change, Store } from "./store.js";
import { supply } from "./supply.js";
import type { Events } from "./types.js";
import type { Offset } from "./zone.js";

type Vault = InstanceType<Core["Vault"]>;
type Part = "openai" | "embeddings" | "embedder";

interface Halt {
  error?: { code: string; message: string };
  read?: string[];
  load?: Exclude<Part, "embedder">;
  embed?: string[];
  look?: string[];
  resend?: null;
}

interface Status {
  halt: Halt | null;
  events: ({ type: keyof Events } & Record<string, unknown>)[];
  changed: boolean;
  upkeep: "now" | "whenidle" | null;
}

export interface DriverOptions {
  core: Core;
  store: Store;
  /** The engine's options. Its secrets are kept, since the vault is opened again if it is deleted or re-keyed. */
  engine: { secrets: Secrets } & Record<string, unknown>;
  offset: Offset;
  now: (() => Date) | undefined;
  embedder: CheckedEmbedder | undefined;
}

export interface CallOptions {
  /** A provider's body. */
  payload?: string;
  /** A file for the engine. Afterwards it holds the file that the engine made. */
  file?: { bytes?: Uint8Array | undefined };
  /** On a chat's path: a part that fails to load, or the embedder, is reported and done without. */
  chat?: boolean;
  /** A failed write is reported to this, and the value is returned all the same. */
  onUnsaved?: () => void;
  without?: Part[];
}

/** Thrown when a request left out messages that the engine no longer has. */
export const RESEND: KedgeError = new KedgeError("internal", "the request must be sent whole");

const IDLE_MS = 1000;

function storeFailure(cause: unknown): KedgeError {
  const { name, code } = (cause ?? {}) as { name?: string; code?: string };
  if (name === "QuotaExceededError" || code === "ENOSPC") return toKedgeError(cause, "store_full", "The store is full");
  return toKedgeError(cause, "store_failed", "The store failed");
}

export class Driver {
  readonly events: Emitter = new Emitter();
  readonly store: Store;
  readonly #options: DriverOptions;
  readonly #running = new Set<Promise<unknown>>();
  #vault: Vault | undefined;
  #idle: ReturnType<typeof setTimeout> | undefined;
  #keepingUp = false;
  #closing: Promise<void> | undefined;

  constructor(options: DriverOptions) {
    if (options.now !== undefined && typeof options.now !== "function")
      throw invalid("now must be a function that returns a Date");
    if (typeof options.store.exclusive !== "function")
      throw invalid("store must be a Store, such as memoryStore() returns");
    this.#options = options;
    this.store = options.store;
  }

  now(): number {
    return this.#options.now ? time(this.#options.now(), "what `now` returns") : Date.now();
  }

  /** Makes one call of the engine. It resolves once the call's writes are durable. */
  call<T>(method: string, args: unknown = null, options: CallOptions = {}): Promise<T> {
    if (this.#closing) return Promise.reject(new KedgeError("closed", "This memory has been closed"));
    return this.track(this.#drive<T>(method, args, options));
  }

  /** Makes `close` wait for `work`. */
  track<T>(work: Promise<T>): Promise<T> {
    const done = (): void => void this.#running.delete(work);
    this.#running.add(work);
    work.then(done, done);
    return work;
  }

  /** Makes a call that writes nothing from what is in memory alone, when the store cannot be read. */
  callUnlocked<T>(method: string, args: unknown, payload: string): T {
    const vault = this.#vault;
    if (!vault) throw new KedgeError("store_failed", "The vault is not open");
    for (let guessed = false; ; guessed = true) {
      const [value, { halt }] = this.#step<T>(vault, method, json(args), payload, ["openai", "embeddings", "embedder"]);
      for (const name of halt?.read ?? []) vault.supply(name, undefined);
      if (halt?.read) continue;
      if (guessed) vault.reset();
      if (halt) throw fromCore(halt.error);
      return value;
    }
  }

  async #drive<T>(method: string, args: unknown, options: CallOptions): Promise<T> {
    const [text, without] = [json(args), [...(options.without ?? [])]];
    for (;;) {
      const [value, status] = await this.#exclusive(() => this.#attempt<T>(method, text, without, options));
      this.#announce(status);
      const { halt } = status;
      if (!halt) return value;
      if (halt.error) throw fromCore(halt.error);
      if ("resend" in halt) throw RESEND;
      const part = halt.load ?? "embedder";
      // The store is unlocked here, since a download or the app's embedder may take a while.
      const fetching = this.#fetch(halt);
      if (options.chat && inBrowser && part === "embeddings") {
        fetching.catch((error: unknown) => this.report(error));
        without.push(part);
        continue;
      }
      try {
        await fetching;
      } catch (error) {
        // Search by words alone is worth having when the table cannot be loaded.
        if (!options.chat && part !== "embeddings") throw error;
        this.report(error);
        without.push(part);
      }
    }
  }

  async #exclusive<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await this.store.exclusive(work);
    } catch (cause) {
      throw storeFailure(cause);
    }
  }

  async #attempt<T>(method: string, args: string, without: Part[], options: CallOptions): Promise<[T, Status]> {
    const [head] = await this.store.read(["head"]);
    const vault = head && this.#vault?.follow(head) ? this.#vault : await this.#open();
    let reply: [T, Status] | undefined;
    try {
      if (options.file?.bytes) vault.swapFile(options.file.bytes);
      for (;;) {
        const [value, status] = this.#step<T>(vault, method, args, options.payload ?? "", without);
        const names = status.halt?.read;
        if (!names) {
          reply = [value, status];
          break;
        }
        await supply(vault, names, await this.store.read(names));
      }
      if (options.file && !reply[1].halt) options.file.bytes = vault.swapFile(undefined);
      const changes = vault.commit() as Change[];
      if (changes.length > 0) await this.store.write(changes);
      return reply;
    } catch (cause) {
      this.#vault?.reset();
      if (!reply || reply[1].halt || !options.onUnsaved) throw cause;
      options.onUnsaved();
      this.report(storeFailure(cause));
      return [reply[0], { ...reply[1], changed: false, upkeep: null }];
    }
  }

  #step<T>(vault: Vault, method: string, args: string, payload: string, without: Part[]): [T, Status] {
    const now = this.now();
    try {
      return JSON.parse(vault.call(method, args, payload, now, JSON.stringify(without))) as [T, Status];
    } catch (cause) {
      // A trap leaves the engine half-way through a call, so the next call opens a new one.
      this.#vault = undefined;
      throw fromCore(cause);
    }
  }

  async #open(): Promise<Vault> {
    const { core, engine, offset } = this.#options;
    const [keyring, copy, head] = await this.store.read(["keyring", "keyring-copy", "head"]);
    // A vault with a passphrase or key must open where there can be no device key.
    const portable = Object.values(engine.secrets).some((secret) => secret !== undefined);
    const deviceKey = await this.store
      .deviceKey?.()
      .catch((error: unknown) => (portable ? undefined : Promise.reject(error as Error)));
    try {
      const vault = new core.Vault(
        json({ ...engine, secrets: { ...engine.secrets, deviceKey: hex(deviceKey) } }),
        offset,
        keyring,
        copy,
        head,
      );
      if (this.#vault && !keyring && !copy)
        this.report(
          new KedgeError("evicted", "The vault was deleted from this device; a new, empty one has taken its place"),
        );
      this.#vault?.free();
      return (this.#vault = vault);
    } catch (cause) {
      throw fromCore(cause);
    }
  }

  async #fetch({ load, look, embed = look ?? [] }: Halt): Promise<void> {
    if (load) return load === "openai" ? useTokenizer() : useTable();
    const vectors = (await this.#options.embedder?.[look ? "embedImages" : "embed"]?.(embed)) ?? [];
    vectors.forEach((vector, at) => this.#vault?.supplyVector(JSON.stringify(embed[at]), vector));
  }

  /** Sets what the vault is opened with from now on, once its passphrase has changed. */
  useSecrets(secrets: Secrets): void {
    this.#options.engine.secrets = secrets;
  }

  /** Tells the app of a failure that no promise rejects for. */
  report(error: unknown): void {
    this.events.emit("error", fromCore(error));
  }

  #announce({ events, changed, upkeep }: Status): void {
    for (const { type, ...payload } of events) {
      if (type === "error") this.report(payload);
      else this.events.emit(type, payload as never);
    }
    if (changed) this.events.emit("change", undefined);
    if (!upkeep || this.#keepingUp || this.#closing) return;
    if (upkeep === "now") return this.#keepUp();
    if (this.#idle !== undefined) return;
    this.#idle = setTimeout(() => this.#keepUp(), IDLE_MS);
    // Upkeep only stores caches, so it need not keep a Node process alive.
    (this.#idle as { unref?: () => void }).unref?.();
  }

  #keepUp(): void {
    clearTimeout(this.#idle);
    [this.#idle, this.#keepingUp] = [undefined, true];
    void this.call("upkeep", false)
      .catch((error: unknown) => this.report(error))
      .finally(() => (this.#keepingUp = false));
  }

  /** Drops the engine after `work`, which runs with the store locked. The next call opens the vault again. */
  restart(work: () => Promise<void>): Promise<void> {
    return this.track(
      this.#exclusive(async () => {
        await work();
        this.#vault?.free();
        this.#vault = undefined;
      }),
    );
  }

  close(): Promise<void> {
    return (this.#closing ??= (async () => {
      clearTimeout(this.#idle);
      await Promise.allSettled(this.#running);
      if (this.#vault) {
        const without: Part[] = inBrowser ? ["embeddings", "embedder"] : ["embedder"];
        await this.#drive("upkeep", true, { without }).catch((error: unknown) => this.report(error));
      }
      this.#vault?.free();
      this.#vault = undefined;
      await this.store.close?.();
    })());
  }
}
