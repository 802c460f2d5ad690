// Stores the answer that a server streams to `useChat`. It may hold several calls of the server's model.
import { createUIMessageStream, type UIMessage, type UIMessageChunk } from "ai";
import { add } from "../add.js";
import type { Turns } from "../turns.js";
import type { AddedMessage } from "../types.js";
import { blocksOf } from "./decode.js";
import { type Prepared, record, type Request, storedItems } from "./turn.js";
import type { Item } from "./types.js";
import { History } from "./ui-messages.js";

/** The request that an answer is to. */
export interface Asked {
  messages: UIMessage[];
  request: Request;
  prepared: Prepared;
}

/** The server sent its later steps the whole of what it had, so nothing may be cut from them here. */
const UNCUT = { format: "anthropic", budget: Infinity, limit: Infinity } as const;

const isSigned = (item: Item): boolean => blocksOf(item).some((block) => block.signature ?? block.data);

export class UIAnswer {
  #chunks: UIMessageChunk[] = [];
  #isResumed = false;

  /** Without `asked`, the stream was resumed by a page that did not send its request. */
  constructor(
    readonly turns: Turns,
    private readonly asked?: Asked,
  ) {}

  /** Says that the next chunks are of a new connection, which either goes on or starts again. */
  resume(): this {
    this.#isResumed = true;
    return this;
  }

  add(chunk: UIMessageChunk): void {
    if (this.#isResumed && chunk.type === "start") this.#chunks = [];
    this.#isResumed = false;
    // A call's arguments come again whole, and data parts are for the UI alone.
    if (chunk.type !== "tool-input-delta" && !chunk.type.startsWith("data-")) this.#chunks.push(chunk);
  }

  /** Whether the stream ran to its end. One that was stopped is stored when the app's next request holds it. */
  get isFinished(): boolean {
    const isFailure = (chunk: UIMessageChunk): boolean =>
      chunk.type === "error" || chunk.type === "abort" || (chunk.type === "finish" && chunk.finishReason === "error");
    return this.#chunks.some(({ type }) => type === "finish") && !this.#chunks.some(isFailure);
  }

  async store(): Promise<void> {
    if (!this.asked) return this.#storeResumed();
    const { messages, request, prepared } = this.asked;
    const { items } = await History.of(await this.#after(messages));
    const sent = request.messages.length;
    // Each step is prepared as the server made it, so that its thinking is bound to the right prefix and its text is checked.
    for (let at = sent; at <= items.length; at++) {
      const answer = items[at];
      const endsOnResults = !answer && at > sent && items[at - 1]?.role !== "assistant";
      if (answer?.role !== "assistant" && !endsOnResults) continue;
      const step = { ...request, messages: items.slice(0, at) };
      // A `forget` since the request forces a cut that the server never made.
      const mayMisbind = at > sent && items.slice(at).some(isSigned);
      if (mayMisbind && (await this.turns.prepare(step, { ...UNCUT, record: false })).trace.cut) return;
      const { trace } = at === sent ? prepared : await this.turns.prepare(step, UNCUT);
      if (answer) await record(this.turns, answer, trace);
    }
  }

  /** Stores the answer if the thread is still waiting for it. */
  async #storeResumed(): Promise<void> {
    if (this.#chunks[0]?.type !== "start") return;
    const { driver, thread } = this.turns;
    const [first, ...rest] = (await History.of(await this.#after([]))).items;
    const last = (await storedItems(this.turns)).at(-1);
    if (first?.role !== "assistant" || last?.role !== "user") return;
    const calls = new Set([first, ...rest].flatMap(blocksOf).map((block) => block.id));
    if (blocksOf(last).some((block) => block.tool_use_id && calls.has(block.tool_use_id))) return;
    await record(this.turns, first);
    await add(driver, thread, rest as AddedMessage[], {});
  }

  /** `messages` as the app has them once the stream has ended. */
  async #after(messages: UIMessage[]): Promise<UIMessage[]> {
    let after = messages;
    const stream = createUIMessageStream({
      originalMessages: messages,
      execute: ({ writer }) => this.#chunks.forEach((chunk) => writer.write(chunk)),
      onEnd: ({ responseMessage }) => {
        const earlier = messages.at(-1)?.role === "assistant" ? messages.slice(0, -1) : messages;
        after = [...earlier, responseMessage];
      },
    });
    await stream.pipeTo(new WritableStream());
    return after;
  }
}
