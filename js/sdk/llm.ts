// The `llm` option: puts the core's tasks to the app's model, one at a time and off the turn's path.
import type { Task, ThreadName } from "../../pkg/core/kedge.js";
import { count, invalid, json, text } from "./arguments.js";
import type { Driver } from "./driver.js";
import { KedgeError, toKedgeError } from "./errors.js";

export interface LlmTask {
  system: string;
  /** Send it unchanged: it holds the mark by which `thread.fetch` lets the call through untouched. */
  prompt: string;
  /** The JSON Schema of the answer. */
  schema: Record<string, unknown>;
  /** Aborts when the call has taken too long or the memory is closed. */
  signal: AbortSignal;
}

/** Resolves to the model's answer, as JSON text or parsed. */
export type Complete = (task: LlmTask) => Promise<string | object> | string | object;

export interface LlmOptions {
  complete: Complete;
  /** The roles that the model may give a thread's snapshot. */
  roles?: string[];
  /** Milliseconds to wait for an answer; 60,000 by default. */
  timeout?: number;
}

export type Llm = Complete | LlmOptions;

/** How long `close` lets a call that is under way finish. */
const GRACE_MS = 2000;

/** The random ids of the tasks under way, of every vault. */
const underWay = new Set<string>();

/** Whether a request body is one of Kedge's own calls to the app's model. */
export function isOwnCall(body: string): boolean {
  return [...underWay].some((id) => body.includes(id));
}

export class LlmQueue {
  readonly #complete: Complete;
  readonly #roles: string[];
  readonly #timeout: number;
  /** The threads whose latest turns are already in the queue. */
  readonly #queued = new Set<string>();
  #queue: Promise<void> = Promise.resolve();
  #current: AbortController | undefined;
  #closed = false;

  constructor(llm: Llm) {
    const options = typeof llm === "function" ? { complete: llm } : llm;
    if (typeof options?.complete !== "function") throw invalid("llm must be a function, or an object with `complete`");
    const { roles = [], timeout = 60_000 }: LlmOptions = options;
    if (!Array.isArray(roles)) throw invalid("the roles of llm must be an array");
    this.#complete = (task) => options.complete(task);
    this.#roles = roles.map((role) => text(role, "a role"));
    this.#timeout = Math.min(count(timeout, "the timeout of llm") ?? 0, 2 ** 31 - 1);
  }

  /** Has a thread's latest turns read soon. A failure is reported as an event. */
  notice(driver: Driver, thread: ThreadName): void {
    if (this.#queued.has(thread.id)) return;
    this.#queued.add(thread.id);
    this.#enqueue(async () => {
      this.#queued.delete(thread.id);
      await this.#read(driver, thread, false);
    }).catch((error: unknown) => {
      if (!this.#closed) driver.report(error);
    });
  }

  /** Has everything in a thread read that is not yet, oldest first. */
  catchUp(driver: Driver, thread: ThreadName): Promise<void> {
    return this.#enqueue(async () => {
      while (await this.#read(driver, thread, true));
    });
  }

  /** Waits a little for the calls in the queue, then abandons them. Their messages stay unread. */
  async close(): Promise<void> {
    const timer = setTimeout(() => {
      this.#closed = true;
      this.#current?.abort(new KedgeError("closed", "This memory has been closed"));
    }, GRACE_MS);
    await this.#queue;
    clearTimeout(timer);
    this.#closed = true;
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  /** Does one task, and says whether there was one. */
  async #read(driver: Driver, thread: ThreadName, backlog: boolean): Promise<boolean> {
    const roles = this.#roles;
    const task = await driver.call("llmTask", { thread, roles, backlog });
    if (!task) return false;
    await driver.call("llmAnswer", { thread, roles, about: task.about, answer: await this.#ask(task) });
    return true;
  }

  async #ask({ id, system, prompt, schema }: Task): Promise<string> {
    if (this.#closed) throw new KedgeError("closed", "This memory has been closed");
    const { signal } = (this.#current = new AbortController());
    const timer = setTimeout(() => this.#current?.abort(new Error(`no answer in ${this.#timeout} ms`)), this.#timeout);
    const aborted = new Promise<never>((_, reject) =>
      signal.addEventListener("abort", () => reject(signal.reason as Error)),
    );
    underWay.add(id);
    // A function that ignores the signal may still send its request, so the mark lasts until it settles.
    const answering = (async () =>
      this.#complete({ system, prompt, schema: JSON.parse(schema.json) as LlmTask["schema"], signal }))().finally(() =>
      underWay.delete(id),
    );
    try {
      const answer = await Promise.race([answering, aborted]);
      return typeof answer === "string" ? answer : json(answer, "llm_failed");
    } catch (cause) {
      throw toKedgeError(cause, "llm_failed", "The llm failed");
    } finally {
      clearTimeout(timer);
      this.#current = undefined;
    }
  }
}
