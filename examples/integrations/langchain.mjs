// LangChain.js through a Kedge thread: give the chat model's client the thread's fetch.
import { ChatOpenAI } from "@langchain/openai";

/**
 * A chat model for any chain or agent. Pass it the app's whole history, as without Kedge.
 * @param {import("kedge").Thread} thread
 * @param {string} baseURL your server's route to OpenAI's API, ending in /v1
 */
export function chatModel(thread, baseURL) {
  return new ChatOpenAI({ model: "gpt-4.1", apiKey: "unused", configuration: { baseURL, fetch: thread.fetch } });
}
