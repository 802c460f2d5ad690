// Asks a model through its official client. All that Kedge changes here is the `fetch` option.
import type { Settings } from "./settings.js";

export interface Question {
  system: string;
  text: string;
  /** A thread's `fetch`. */
  fetch: typeof fetch;
  signal: AbortSignal;
}

/** Yields the answer as it is written. */
export async function* ask(
  { provider, model }: Settings,
  { system, text, fetch, signal }: Question,
): AsyncGenerator<string> {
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
    const { default: Anthropic } = await import("@anthropic-ai/sdk");
    const events = await new Anthropic(options).messages.create(
      { model, system, messages: [newest], max_tokens: 8192, stream: true },
      { signal },
    );
    for await (const event of events) {
      if (event.type === "content_block_delta" && event.delta.type === "text_delta") yield event.delta.text;
    }
  } else {
    const { default: OpenAI } = await import("openai");
    const messages = [{ role: "system", content: system } as const, newest];
    const chunks = await new OpenAI(options).chat.completions.create({ model, messages, stream: true }, { signal });
    for await (const chunk of chunks) yield chunk.choices[0]?.delta.content ?? "";
  }
}

/** The message of an error, without the status and JSON that the clients put around a provider's. */
export function messageOf(thrown: unknown): string {
  const { error, message } = (thrown ?? {}) as {
    error?: { message?: string; error?: { message?: string } };
    message?: string;
  };
  return error?.error?.message ?? error?.message ?? message ?? String(thrown);
}
