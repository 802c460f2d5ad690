import type * as Core from "../../pkg/core/kedge.js";
import { add, type AddOptions } from "./add.js";
import { invalid, json, options as checked, text } from "./arguments.js";
import type { Driver } from "./driver.js";
import { threadFetch } from "./fetch.js";
import { pin, type PinOptions } from "./rules.js";
import type { Turns } from "./turns.js";
import type * as T from "./types.js";

/** One conversation. `memory.thread(id)` makes it, and it holds no state of its own. */
export class Thread {
  readonly id: string;
  /** A `fetch` that prepares each chat request, sends it, and records the answer, streamed or not. */
  readonly fetch: typeof fetch;
  readonly #turns: Turns;
  readonly #driver: Driver;
  readonly #name: Core.ThreadName;

  /** @internal */
  constructor(turns: Turns) {
    this.id = turns.thread.id;
    this.fetch = threadFetch(turns);
    [this.#turns, this.#driver, this.#name] = [turns, turns.driver, turns.thread];
  }

  /** @internal */
  static turnsOf(value: unknown): Turns | undefined {
    return value instanceof Thread ? value.#turns : undefined;
  }

  /** Fits a provider's request body to the budget and adds rules and memories. `request` is not changed. */
  prepare<R extends object>(request: R, options?: T.PrepareOptions): Promise<{ request: R; trace: Core.Trace }> {
    return this.#driver.span(() => this.#turns.prepare(request, checked(options)));
  }

  /** Stores the provider's response body, or the text of its event stream, as the answer to a prepared request. */
  async record(response: object | string, options?: { trace?: Core.Trace | string }): Promise<Core.Recorded> {
    const { trace } = checked(options);
    const body = typeof response === "string" ? response : json(response, "invalid_response");
    return this.#turns.record(body, typeof trace === "object" ? trace.id : trace);
  }

  /** The app's own history, in the provider's shape, with nothing added. */
  async messages(): Promise<T.ProviderMessage[]> {
    return JSON.parse((await this.#driver.call("messages", this.#name)).json) as T.ProviderMessage[];
  }

  /** The same messages as text, with their ids and what each turn was given. */
  entries(): Promise<Core.ThreadEntry[]> {
    return this.#driver.call("entries", this.#name);
  }

  /** Adds history in bulk. It teaches facts and never rules. Resolves to the messages' ids, in order. */
  add(messages: readonly T.AddedMessage[], options?: AddOptions): Promise<string[]> {
    return this.#driver.span(() => add(this.#driver, this.#name, messages, checked(options)));
  }

  /** The thread in stretches, each with a paragraph and a line for each turn. */
  summaries(): Promise<Core.Stretch[]> {
    return this.#driver.call("summaries", this.#name);
  }

  /** Has the `llm` read all of the thread that it has not, bulk history included, and waits for that. */
  async refine(): Promise<void> {
    const { llm, driver, thread } = this.#turns;
    if (!llm) throw invalid("refine needs the `llm` option of openMemory");
    await llm.catchUp(driver, thread);
  }

  /** Pins a rule for this thread. */
  pin(rule: string, options?: PinOptions): Promise<Core.Pinned> {
    return pin(this.#driver, this.#name, rule, options);
  }

  /** Gives this thread's next turn the snapshot of another thread of its scope. */
  async merge(from: string): Promise<void> {
    await this.#driver.call("merge", { thread: this.#name, from: text(from, "the thread to merge") });
  }

  /** Declares the thread's stages and the moves allowed between them. */
  async stages(process: Core.Stages): Promise<void> {
    await this.#driver.call("stages", { thread: this.#name, process });
  }

  /** Moves to a stage, or rejects with `illegal_move`. */
  async move(to: string): Promise<Core.Stage> {
    return this.#driver.call("move", { thread: this.#name, to: text(to, "a stage") });
  }

  /** The current stage and every move so far, if the thread has stages. */
  async stage(): Promise<Core.Stage | undefined> {
    return (await this.#driver.call("stage", this.#name)) ?? undefined;
  }
}
