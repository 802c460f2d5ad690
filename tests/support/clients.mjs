// Each format's official client, behind one call that sends a message and reads the streamed answer.
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

const openai = ({ url, key, fetch }) => new OpenAI({ baseURL: url, apiKey: key, fetch, maxRetries: 0 });

const STREAMS = {
  async *anthropic({ url, key, model, fetch, signal }, content) {
    const client = new Anthropic({ baseURL: url, apiKey: key, fetch, maxRetries: 0 });
    const request = { model, max_tokens: 1000, messages: [{ role: "user", content }], stream: true };
    for await (const event of await client.messages.create(request, { signal })) yield event.delta?.text;
  },
  async *"openai-chat"({ model, signal, ...options }, content) {
    const request = { model, messages: [{ role: "user", content }], stream: true };
    for await (const chunk of await openai(options).chat.completions.create(request, { signal }))
      yield chunk.choices[0]?.delta.content;
  },
  async *"openai-responses"({ model, signal, ...options }, content) {
    const request = { model, input: [{ role: "user", content }], stream: true, store: false };
    for await (const event of await openai(options).responses.create(request, { signal }))
      if (event.type === "response.completed")
        yield* event.response.output.flatMap(({ content = [] }) => content.map(({ text }) => text));
  },
  async *gemini({ url, key, model, fetch, signal }, contents) {
    const client = new GoogleGenAI({ vertexai: false, apiKey: key, httpOptions: { baseUrl: url, fetch } });
    const chunks = await client.models.generateContentStream({ model, contents, config: { abortSignal: signal } });
    for await (const chunk of chunks) yield chunk.text;
  },
};

export const CLIENT_FORMATS = Object.keys(STREAMS);

/**
 * Resolves to the answer's text. Only `text` is sent, so the thread needs `history: "stored"`.
 * @param {{ url: string, key: string, model: string, fetch: typeof fetch, signal?: AbortSignal }} options
 */
export async function askThrough(format, options, text) {
  return (await Array.fromAsync(STREAMS[format](options, text))).join("");
}
