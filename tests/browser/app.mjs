// A web app that talks through the official clients. The test bundles it, leaving Kedge as it is shipped.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { openMemory } from "/dist/sdk/index.js";

export const memory = await openMemory({ name: "alice" });

const CLIENTS = {
  async anthropic(options, messages) {
    const stream = new Anthropic(options).messages.stream({ model: "claude-sonnet-5-6", max_tokens: 50, messages });
    return stream.finalText();
  },
  "openai-chat": (options, messages) =>
    new OpenAI(options).chat.completions.stream({ model: "gpt-4o", messages }).finalContent(),
  "openai-responses": async (options, input) =>
    (await new OpenAI(options).responses.create({ model: "gpt-4o", input })).output_text,
};

/** Sends the first message of a thread, and resolves to the answer. */
export function say(client, thread, content) {
  const { fetch } = memory.thread(thread);
  const options = {
    baseURL: `${location.origin}/api`,
    apiKey: "unused",
    dangerouslyAllowBrowser: true,
    maxRetries: 0,
    fetch,
  };
  return CLIENTS[client](options, [{ role: "user", content }]);
}
