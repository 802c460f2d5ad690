// The Vercel AI SDK through a Kedge thread: give the provider the thread's fetch.
import { createAnthropic } from "@ai-sdk/anthropic";
import { streamText } from "ai";

/**
 * Streams the answer to `messages`, which is the app's whole history.
 * @param {import("kedge").Thread} thread
 * @param {import("ai").ModelMessage[]} messages
 * @param {string} baseURL your server's route to Anthropic's API, ending in /v1
 */
export function answer(thread, messages, baseURL) {
  const anthropic = createAnthropic({ baseURL, apiKey: "unused", fetch: thread.fetch });
  return streamText({ model: anthropic("claude-sonnet-5-6"), instructions: "You are a travel agent.", messages });
}
