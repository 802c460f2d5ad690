// The calls of one turn, as `Thread` and its `fetch` share them.
import { count, invalid, json, oneOf, text } from "./arguments.js";
import { Exchange, type Exchanges, type Piece } from "./difference.js";
import { type Driver, RESEND } from "./driver.js";
import { KedgeError } from "./errors.js";
import { sized, sizedMessages } from "./limits.js";
import { isOwnCall, type Reader } from "./llm.js";
import type { Format, PrepareOptions, Recorded, ThreadOptions, Trace } from "./types.js";

const FORMATS: readonly Format[] = ["anthropic", "openai-chat", "openai-responses"];
const MAX_MESSAGES = 100_000;
/** What is wrong with the request itself, and so would be wrong without memory too. */
const REFUSALS: readonly string[] = ["invalid_argument", "invalid_request", "too_large"];

/** Without `body` or `pieces`, the request goes out as it came. */
interface Reply {
  trace: Trace;
  body?: string;
  keep?: number;
  pieces?: Piece[];
  marks?: { intent: number; search: number };
}

export function listKey(format: Format): string {
  return format === "openai-responses" ? "input" : "messages";
}

export function isRefusal(error: unknown): error is KedgeError {
  return error instanceof KedgeError && REFUSALS.includes(error.code);
}

export class Turns {
  /** The thread as the engine's calls name it. */
  readonly thread: { id: string; scope: string | undefined; private: boolean };

  constructor(
    readonly driver: Driver,
    private readonly exchanges: Exchanges,
    id: string,
    readonly options: ThreadOptions,
    readonly reader?: Reader,
  ) {
    if (text(id, "a thread's id") === "") throw invalid("a thread's id must not be empty");
    oneOf(options.format, "format", FORMATS);
    oneOf(options.history, "history", ["app", "stored"]);
    oneOf(options.onTopicShift, "onTopicShift", ["cut"]);
    this.thread = { id, scope: options.scope, private: Boolean(options.private) };
  }

  #args(format: Format, options: PrepareOptions, setsHeaders: boolean): Record<string, unknown> {
    return {
      thread: this.thread,
      format,
      budget: count(options.budget ?? this.options.budget, "budget"),
      limit: count(options.limit ?? this.options.limit, "limit"),
      record: options.record !== false,
      storedHistory: this.options.history === "stored",
      cutOnShift: this.options.onTopicShift === "cut",
      omit: options.omit ?? [],
      setsHeaders,
      retryOf: options.retryOf,
    };
  }

  async prepare<R extends object>(request: R, options: PrepareOptions): Promise<{ request: R; trace: Trace }> {
    const start = performance.now();
    if (typeof request !== "object" || request === null || Array.isArray(request)) {
      throw new KedgeError("invalid_request", "the request must be the provider's body, as an object");
    }
    const format = oneOf(options.format, "format", FORMATS) ?? this.options.format;
    if (!format) throw invalid(`prepare needs a format, here or in the thread's options: ${FORMATS.join(", ")}`);
    const [args, key, fields] = [this.#args(format, options, false), listKey(format), { ...request }];
    const given = (fields as Record<string, unknown>)[key];
    if (!Array.isArray(given)) {
      const payload = sized(json(fields, "invalid_request"));
      const reply = await this.driver.call<Reply>("prepare", args, { payload, chat: true });
      return this.#announce(reply.body === undefined ? fields : (JSON.parse(reply.body) as R), reply, start);
    }
    if (given.length > MAX_MESSAGES) throw new KedgeError("too_large", "the request has more than 100,000 messages");

    const [list, name] = [given.slice() as unknown[], `${this.thread.private} ${this.thread.id}`];
    const exchange = new Exchange(list, this.exchanges.get(name));
    const send = async (reused: number): Promise<Reply> => {
      const payload = sized(
        json({ ...fields, [key]: sizedMessages(exchange.messages.slice(reused)) }, "invalid_request"),
      );
      args["difference"] = { call: exchange.call, base: exchange.base, reused };
      return this.driver.call<Reply>("prepare", args, { payload, chat: true });
    };
    const reply = await send(exchange.reused).catch((error: unknown) => {
      if (error === RESEND) return send(0);
      throw error;
    });
    const { keep = 0, pieces } = reply;
    if (!pieces) return this.#announce(fields, reply, start);
    this.exchanges.set(name, exchange);
    return this.#announce({ ...fields, [key]: exchange.finish(keep, pieces, list) }, reply, start);
  }

  #announce<R>(request: R, { trace, marks }: Reply, start: number): { request: R; trace: Trace } {
    const intent = Math.max(start, marks?.intent ?? 0);
    const timing = { start, intent, search: Math.max(intent, marks?.search ?? 0), end: performance.now() };
    this.driver.events.emit("prepare", { thread: this.thread.id, trace, timing });
    return { request, trace };
  }

  /** Prepares a body that is about to be sent. It rejects only for a fault in the request, never in memory. */
  async prepareToSend(body: string, format: Format, retryOf?: string): Promise<{ request: string; trace?: Trace }> {
    if (isOwnCall(body)) return { request: body };
    const [start, args, payload] = [performance.now(), this.#args(format, { retryOf }, true), sized(body)];
    const attempts = [
      async (): Promise<Reply> => {
        let saved = true;
        const reply = await this.driver.call<Reply>("prepare", args, {
          payload,
          chat: true,
          onUnsaved: () => (saved = false),
        });
        reply.trace.recorded &&= saved;
        return reply;
      },
      (): Reply => this.driver.callUnlocked<Reply>("prepare", { ...args, record: false }, payload),
    ];
    for (const [nth, attempt] of attempts.entries()) {
      try {
        const reply = await attempt();
        return this.#announce(reply.body ?? body, reply, start);
      } catch (error) {
        if (isRefusal(error)) throw error;
        if (nth === 0) this.driver.report(error);
      }
    }
    return { request: body };
  }

  /** `response` is a JSON body or a whole stream of events. */
  async record(response: string, trace: string | undefined): Promise<Recorded> {
    const recorded = await this.driver.call<Recorded>(
      "record",
      { thread: this.thread, trace },
      { payload: response, chat: true },
    );
    this.reader?.notice(this.driver, this.thread);
    return recorded;
  }
}
