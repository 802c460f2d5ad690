import * as check from "./arguments.js";
import { type Attachment, type AttachmentOptions, attachments } from "./attachments.js";
import { dated } from "./dated.js";
import { Exchanges } from "./difference.js";
import { Driver } from "./driver.js";
import { checkedEmbedder } from "./embedder.js";
import * as facts from "./facts.js";
import { Reader } from "./llm.js";
import type { ImportData } from "./import.js";
import { type Imported, importInto, type ImportOptions } from "./importing.js";
import type { Health } from "./health.js";
import { inBrowser, loadCore } from "./modules.js";
import { useStrict } from "./parts.js";
import { pin } from "./pin.js";
import { indexedDbStore } from "./stores/indexeddb.js";
import { subjects, type Theme, themes } from "./summaries.js";
import { replaceVacant, SyncAccount } from "./sync/account.js";
import { checkOptions } from "./sync/session.js";
import type { Account, SyncOptions } from "./sync/types.js";
import { Thread } from "./thread.js";
import { Turns } from "./turns.js";
import type * as T from "./types.js";
import { offsetIn } from "./zone.js";

/** Opens a user's vault, or makes it. */
export async function openMemory(options: T.MemoryOptions = {}): Promise<Memory> {
  if (!options.store && !inBrowser) {
    throw check.invalid('There is no IndexedDB here: pass a `store`, such as fileStore(directory) from "kedge/node"');
  }
  if (options.sync) checkOptions(options.sync);
  const engine = {
    secrets: check.secrets(options),
    budget: check.count(options.budget, "budget"),
    subjects: subjects(options.subjects),
    ...check.masking(options.redact),
  };
  const reader = options.llm && new Reader(options.llm);
  const offset = offsetIn(options.timeZone);
  const store = options.store ?? indexedDbStore(check.text(options.name ?? "default", "name"));
  const [core, embedder] = await Promise.all([loadCore(), options.embedder && checkedEmbedder(options.embedder)]);
  if (engine.redact === "strict") await useStrict();
  const driver = new Driver({
    core,
    store,
    engine: { ...engine, embedder: embedder?.id, embedsImages: embedder?.embedImages !== undefined },
    offset,
    now: options.now,
    embedder,
  });
  try {
    await driver.call("ready").catch((error: unknown) => replaceVacant(driver, error));
  } catch (error) {
    await store.close?.();
    throw error;
  }
  return new Memory(driver, reader, options.sync);
}

/** One user's vault. */
export class Memory {
  /** Whether the browser agreed not to evict the vault. It may ask the user first. Other stores give `true`. */
  readonly persistent: Promise<boolean>;
  readonly #driver: Driver;
  readonly #account: SyncAccount;
  readonly #reader: Reader | undefined;
  readonly #exchanges = new Exchanges();

  /** @internal */
  constructor(driver: Driver, reader: Reader | undefined, sync: SyncOptions | undefined) {
    this.#reader = reader;
    this.#driver = driver;
    this.#account = new SyncAccount(driver, sync);
    this.persistent = driver.store.persist?.().catch(() => false) ?? Promise.resolve(true);
    void this.persistent.then((persistent) => driver.events.emit("storage", { persistent }));
  }

  thread(id: string, options: T.ThreadOptions = {}): Thread {
    return new Thread(new Turns(this.#driver, this.#exchanges, id, { ...options }, this.#reader));
  }

  /** Pins a rule for every thread, or for those of one scope. */
  pin(rule: string, options: { check?: T.Check; scope?: string } = {}): Promise<T.Pinned> {
    return pin(this.#driver, { scope: options.scope }, rule, options.check);
  }

  /** The rules in force, of all threads. */
  async rules(): Promise<T.Rule[]> {
    return dated<T.Rule, "at">(await this.#driver.call("rules"), "at");
  }

  /** Sets a fact, in place of any that the key has. A value that is not a string is kept as JSON. */
  remember(
    key: string,
    value: string | number | boolean | object,
    options: facts.RememberOptions = {},
  ): Promise<facts.Fact> {
    return facts.remember(this.#driver, key, value, options);
  }

  /** The facts that hold now, or those of another `status`, oldest first. */
  facts(options: facts.FactsOptions = {}): Promise<facts.Fact[]> {
    return facts.list(this.#driver, options);
  }

  /** The inferred facts, which are not sent unless they are promoted. */
  review(options: { scope?: string } = {}): Promise<facts.Fact[]> {
    return facts.list(this.#driver, { ...options, status: "review" });
  }

  async promote(id: string): Promise<facts.Fact> {
    return facts.change(this.#driver, "markFact", { promote: facts.factId(id) });
  }

  async dismiss(id: string): Promise<facts.Fact> {
    return facts.change(this.#driver, "markFact", { dismiss: facts.factId(id) });
  }

  /** Every value that a fact's key has had, oldest first. */
  history(id: string): Promise<facts.Fact[]> {
    return facts.history(this.#driver, id);
  }

  /** Corrects, locks or unlocks a fact by hand. The result has a new id, and the old fact is its history. */
  async editFact(id: string, { value, locked }: { value?: string; locked?: boolean } = {}): Promise<facts.Fact> {
    return facts.change(this.#driver, "editFact", [facts.factId(id), value, locked]);
  }

  /** Gives a fact to another scope's threads for as long as it holds. `null` is the threads without a scope. */
  async share(id: string, scope: string | null): Promise<facts.Fact> {
    return facts.change(this.#driver, "markFact", { share: [facts.factId(id), facts.borrower(scope), true] });
  }

  async unshare(id: string, scope: string | null): Promise<facts.Fact> {
    return facts.change(this.#driver, "markFact", { share: [facts.factId(id), facts.borrower(scope), false] });
  }

  /** Ends the facts that name this event in `invalidatedBy`, in every scope or in one. */
  async signal(event: string, { scope }: { scope?: string } = {}): Promise<void> {
    await this.#driver.call("markFact", { signal: [check.text(event, "the event"), scope] });
  }

  /** The edges between one scope's facts: all, or those within two hops of the terms that `from` names. */
  graph({ from, scope }: { from?: string; scope?: string } = {}): Promise<facts.Edge[]> {
    return this.#driver.call("graph", [scope, from]);
  }

  /** What one scope's threads have been about, weightiest first, each with its stretches, turns and messages. */
  themes(options: { scope?: string; limit?: number } = {}): Promise<Theme[]> {
    return themes(this.#driver, options);
  }

  /** The threads that can be resumed, newest first. */
  async threads(): Promise<T.ThreadSummary[]> {
    return dated<T.ThreadSummary, "updatedAt">(await this.#driver.call("threads"), "updatedAt");
  }

  /** Stored messages that match, best first. */
  async recall(query: string, options: T.RecallOptions = {}): Promise<T.Hit[]> {
    const args = { ...options, query: check.text(query, "the query"), limit: check.count(options.limit, "limit", 0) };
    return dated<T.Hit, "at">(await this.#driver.call("recall", args), "at");
  }

  /** Stored images and files that match, best first. */
  attachments(query: string, options: AttachmentOptions = {}): Promise<Attachment[]> {
    return attachments(this.#driver, query, options);
  }

  /** How well answers have kept the rules, in one thread or in the latest hundred. */
  health({ thread }: { thread?: string } = {}): Promise<Health> {
    return this.#driver.call("health", thread);
  }

  /** Carries out a command of Anthropic's memory tool, and resolves to the reply for the model. */
  notes(command: object, { scope }: { scope?: string } = {}): Promise<string> {
    return this.#driver.call("note", [command, scope]);
  }

  /** Erases a message, fact, rule or thread, and everything derived from it. */
  async forget(id: string): Promise<void> {
    await this.#driver.call("forget", check.text(id, "the id to forget"));
  }

  /** Erases the whole vault from this device and starts an empty one. Sync stops, and the account keeps its copy. */
  async clear(): Promise<void> {
    this.#account.disconnect();
    await this.#driver.restart(() => this.#driver.store.clear());
    await this.#driver.call("ready");
    this.#driver.events.emit("change", undefined);
  }

  /** This device's reads, writes and deletes, oldest first. It rejects with `damaged` if they were tampered with. */
  async audit(): Promise<T.AuditEvent[]> {
    return dated<T.AuditEvent, "at">(await this.#driver.call("audit"), "at");
  }

  /** Undoes what one turn or call changed, and leaves later changes alone. */
  async rollback(traceId: string): Promise<void> {
    await this.#driver.call("rollback", check.text(traceId, "the trace id"));
  }

  /** The whole vault as a file that `import` reads on any device. */
  async export(options: { passphrase: string } | { plaintext: true }): Promise<Uint8Array<ArrayBuffer>> {
    const { passphrase, plaintext } = (options ?? {}) as { passphrase?: string; plaintext?: boolean };
    const file: { bytes?: Uint8Array } = {};
    await this.#driver.call("export", { passphrase: check.passphrase(passphrase), plaintext }, { file });
    return file.bytes as Uint8Array<ArrayBuffer>;
  }

  /** Merges a ChatGPT, Claude or Kedge export into the vault. Doing so twice adds nothing. */
  import(data: ImportData, options: ImportOptions = {}): Promise<Imported> {
    return importInto(this.#driver, data, options);
  }

  /** A code that opens the vault in place of its passphrase or key. It is the same each time. */
  recoveryCode(): Promise<string> {
    return this.#driver.call("recoveryCode");
  }

  /** Sets or changes the passphrase, here and on each synced device. The recovery code stays the same. */
  async changePassphrase(next: string): Promise<void> {
    const passphrase = check.passphrase(check.text(next, "passphrase"));
    await this.#driver.call("changePassphrase", passphrase);
    this.#driver.useSecrets({ passphrase });
  }

  /** The connection to the sync Worker, and the account there. */
  get account(): Account {
    return this.#account;
  }

  /** Waits until everything written so far is on the Worker, and everything there is here. */
  sync(): Promise<void> {
    return this.#account.sync();
  }

  /** Listens for an event, and returns the function that stops listening. */
  on<E extends keyof T.Events>(event: E, listener: (payload: T.Events[E]) => void): () => void {
    return this.#driver.events.on(event, listener);
  }

  /** Waits for the calls under way, stores the caches and wipes the keys from WebAssembly memory. */
  async close(): Promise<void> {
    this.#account.disconnect();
    if (this.#reader) await this.#reader.close();
    return this.#driver.close();
  }
}
