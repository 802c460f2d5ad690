import { add, type AddOptions } from "./add.js";
import { invalid, json, text } from "./arguments.js";
import { dated, type Undated } from "./dated.js";
import { threadFetch } from "./fetch.js";
import { pin } from "./pin.js";
import { type Stretch, summaries } from "./summaries.js";
import type { Turns } from "./turns.js";
import type * as T from "./types.js";

type UndatedStage = Omit<T.Stage, "moves"> & { moves: Undated<T.Stage["moves"][number], "at">[] };

/** One conversation. `memory.thread(id)` makes it, and it holds no state of its own. */
export class Thread {
  readonly id: string;
  /** A `fetch` that prepares each chat request, sends it, and records the answer, streamed or not. */
  readonly fetch: typeof fetch;
  readonly #turns: Turns;

  /** @internal */
  constructor(turns: Turns) {
    this.id = turns.thread.id;
    this.fetch = threadFetch(turns);
    this.#turns = turns;
  }

  /** Fits a provider's request body to the budget and adds rules and memories. `request` is not changed. */
  prepare<R extends object>(request: R, options: T.PrepareOptions = {}): Promise<{ request: R; trace: T.Trace }> {
    return this.#turns.prepare(request, options);
  }

  /** Stores the provider's response body, or the text of its event stream, as the answer to a prepared request. */
  async record(response: object | string, { trace }: { trace?: T.Trace | string } = {}): Promise<T.Recorded> {
    const body = typeof response === "string" ? response : json(response, "invalid_response");
    return this.#turns.record(body, typeof trace === "object" ? trace?.id : trace);
  }

  /** The app's own history, in the provider's shape, with nothing added. */
  messages(): Promise<T.ProviderMessage[]> {
    return this.#call("messages");
  }

  /** The same messages as text, with their ids and what each turn was given. */
  async entries(): Promise<T.ThreadEntry[]> {
    return dated<T.ThreadEntry, "at">(await this.#call("entries"), "at");
  }

  /** Adds history in bulk. It teaches facts and never rules. Resolves to the messages' ids, in order. */
  async add(messages: readonly T.AddedMessage[], options: AddOptions = {}): Promise<string[]> {
    return (await add(this.#turns.driver, this.#turns.thread, messages, options)).ids;
  }

  /** The thread in stretches, each with a paragraph and a line for each turn. */
  summaries(): Promise<Stretch[]> {
    return summaries(this.#turns.driver, this.#turns.thread);
  }

  /** Has the `llm` read all of the thread that it has not, bulk history included, and waits for that. */
  async refine(): Promise<void> {
    const { reader, driver, thread } = this.#turns;
    if (!reader) throw invalid("refine needs the `llm` option of openMemory");
    await reader.catchUp(driver, thread);
  }

  /** Pins a rule for this thread. */
  pin(rule: string, { check }: { check?: T.Check } = {}): Promise<T.Pinned> {
    return pin(this.#turns.driver, { thread: this.#turns.thread }, rule, check);
  }

  /** Gives this thread's next turn the snapshot of another thread of its scope. */
  async merge(from: string): Promise<void> {
    await this.#call("merge", { from: text(from, "the thread to merge") });
  }

  /** Declares the thread's stages and the moves allowed between them. */
  async stages(process: T.Stages): Promise<void> {
    await this.#call("stages", { process });
  }

  /** Moves to a stage, or rejects with `illegal_move`. */
  async move(to: string): Promise<T.Stage> {
    return withDates(await this.#call("move", { to: text(to, "a stage") }));
  }

  /** The current stage and every move so far, if the thread has stages. */
  async stage(): Promise<T.Stage | undefined> {
    const stage = await this.#call<UndatedStage | null>("stage");
    return stage ? withDates(stage) : undefined;
  }

  #call<R>(method: string, args?: object): Promise<R> {
    const { driver, thread } = this.#turns;
    return driver.call(method, args ? { thread, ...args } : thread);
  }
}

function withDates(stage: UndatedStage): T.Stage {
  return { ...stage, moves: dated<T.Stage["moves"][number], "at">(stage.moves, "at") };
}
