// The model under test, behind an OpenAI-compatible or Anthropic URL.
import Anthropic from "@anthropic-ai/sdk";
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import OpenAI from "openai";

/**
 * @typedef {{ answer: string, finished: boolean }} Reply
 * @typedef {object} Model
 * @property {string} name
 * @property {"anthropic" | "openai-chat"} format
 * @property {(system: string, messages: import("./play.mjs").Message[]) => any} request
 * @property {(answer: string) => any} response
 * @property {(request: any) => Promise<Reply>} ask
 * @typedef {{ url: string, name: string, apiKey: string, maxTokens: number, extra: object }} Settings
 */

/** @type {Record<string, (settings: Settings) => Model>} */
export const APIS = {
  openai({ url, name, apiKey, maxTokens, extra }) {
    const client = new OpenAI({ baseURL: url, apiKey });
    return {
      name,
      format: "openai-chat",
      request: (system, messages) => ({
        model: name,
        max_completion_tokens: maxTokens,
        ...extra,
        messages: [{ role: "system", content: system }, ...messages],
      }),
      response: (content) => ({
        choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
      }),
      async ask(request) {
        const [choice] = (await client.chat.completions.create(request)).choices;
        return { answer: choice?.message.content ?? "", finished: choice?.finish_reason === "stop" };
      },
    };
  },
  anthropic({ url, name, apiKey, maxTokens, extra }) {
    const client = new Anthropic({ baseURL: url, apiKey });
    return {
      name,
      format: "anthropic",
      request: (system, messages) => ({ model: name, max_tokens: maxTokens, ...extra, system, messages }),
      response: (text) => ({
        type: "message",
        role: "assistant",
        content: [{ type: "text", text }],
        stop_reason: "end_turn",
      }),
      async ask(request) {
        const { content, stop_reason } = await client.messages.create(request);
        const answer = content.map((block) => (block.type === "text" ? block.text : "")).join("");
        return { answer, finished: stop_reason === "end_turn" };
      },
    };
  },
};

/**
 * `model`, with its answers kept in `file` so that a run that was stopped can go on.
 * @param {Model} model
 * @param {string} file
 * @returns {Model}
 */
export function resumable(model, file) {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  /** @type {Map<string, Reply>} */
  const known = new Map(lines.map((line) => JSON.parse(line)));
  return {
    ...model,
    async ask(request) {
      // A block's tag differs from vault to vault.
      const untagged = JSON.stringify(request).replace(/(\[Kedge \w+) \w+\]/g, "$1]");
      const key = createHash("sha256").update(untagged).digest("hex");
      const reply = known.get(key) ?? (await model.ask(request));
      if (!known.has(key)) appendFileSync(file, `${JSON.stringify([key, reply])}\n`);
      return reply;
    },
  };
}
