// Asks a model through its official client. All that Kedge changes here is the `fetch` option.
// The clients load with the page, so that a message can still be stored once the network has gone.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import type { Provider, Settings } from "./settings.js";

export interface Question {
  system: string;
  text: string;
  /** A thread's `fetch`. */
  fetch: typeof fetch;
  signal: AbortSignal;
}

/** Why an answer is not whole. The model gives the first three reasons. */
export type Ending = "refused" | "filtered" | "cutOff" | "dropped" | "stopped";

/** One event of an answer's stream. One with no text still shows that the server is there. */
export interface Piece {
  text?: string | null;
  ending?: Ending;
}

/** By Anthropic's `stop_reason` and OpenAI's `finish_reason`. */
const ENDINGS: Record<string, Ending> = {
  refusal: "refused",
  content_filter: "filtered",
  max_tokens: "cutOff",
  model_context_window_exceeded: "cutOff",
  length: "cutOff",
};

/** Yields the answer as it is written. */
export async function* ask(
  { provider, model }: Settings,
  { system, text, fetch, signal }: Question,
): AsyncGenerator<Piece> {
  // The real key is on the server, behind /api.
  const options = {
    baseURL: `${location.origin}/api/${provider}`,
    apiKey: "unused",
    dangerouslyAllowBrowser: true,
    maxRetries: 0,
    fetch,
  };
  // The thread has `history: "stored"`, so only the newest message is given.
  const newest = { role: "user", content: text } as const;

  if (provider === "anthropic") {
    const events = await new Anthropic(options).messages.create(
      { model, system, messages: [newest], max_tokens: 8192, stream: true },
      { signal },
    );
    for await (const event of events) {
      if (event.type === "content_block_delta" && event.delta.type === "text_delta") yield { text: event.delta.text };
      else yield event.type === "message_delta" ? { ending: ENDINGS[event.delta.stop_reason ?? ""] } : {};
    }
  } else {
    const messages = [{ role: "system", content: system } as const, newest];
    const chunks = await new OpenAI(options).chat.completions.create({ model, messages, stream: true }, { signal });
    for await (const chunk of chunks) {
      // Azure sends its filter's results in chunks that have no delta.
      const { delta, finish_reason: reason } = chunk.choices?.[0] ?? {};
      yield delta?.refusal
        ? { text: delta.refusal, ending: "refused" }
        : { text: delta?.content, ending: ENDINGS[reason ?? ""] };
    }
  }
}

/** `text` as a provider's response. Kedge records no stream that did not finish, so the page records what it showed. */
export function responseOf(provider: Provider, text: string): object {
  return provider === "anthropic"
    ? { type: "message", role: "assistant", content: [{ type: "text", text }] }
    : { choices: [{ message: { role: "assistant", content: text } }] };
}
