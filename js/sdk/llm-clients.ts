// The `llm` option for the official Anthropic and OpenAI clients, through their structured outputs.
// Only the methods that are called are typed, so neither package is a dependency.
import { invalid, text } from "./arguments.js";
import type { LlmOptions } from "./llm.js";

export interface ClientLlmOptions extends Omit<LlmOptions, "complete"> {
  model: string;
  /** 2,048 by default. A reasoning model's thinking counts against it. */
  maxTokens?: number;
}

interface Endpoint {
  create(body: never, options: { signal: AbortSignal }): PromiseLike<unknown>;
}

function checked(endpoint: Endpoint | undefined, options: ClientLlmOptions, client: string): Endpoint {
  if (typeof endpoint?.create !== "function") throw invalid(`the client must be an instance of ${client}`);
  text(options?.model, "the model");
  return endpoint;
}

export function anthropicLlm(client: { messages: Endpoint }, options: ClientLlmOptions): LlmOptions {
  const endpoint = checked(client?.messages, options, "Anthropic");
  const { model, maxTokens = 2048, ...rest } = options;
  return {
    ...rest,
    async complete({ system, prompt, schema, signal }) {
      const messages = [{ role: "user", content: prompt }];
      const body = {
        model,
        max_tokens: maxTokens,
        system,
        messages,
        output_config: { format: { type: "json_schema", schema } },
      };
      const answer = (await endpoint.create(body as never, { signal })) as {
        content: { text?: string }[];
        stop_reason: string;
      };
      if (answer.stop_reason !== "end_turn") throw new Error(`the model stopped with ${answer.stop_reason}`);
      return answer.content.map((block) => block.text ?? "").join("");
    },
  };
}

/** It uses Chat Completions, which OpenAI-compatible servers also have. */
export function openaiLlm(client: { chat: { completions: Endpoint } }, options: ClientLlmOptions): LlmOptions {
  const endpoint = checked(client?.chat?.completions, options, "OpenAI");
  const { model, maxTokens = 2048, ...rest } = options;
  return {
    ...rest,
    async complete({ system, prompt, schema, signal }) {
      const body = {
        model,
        max_completion_tokens: maxTokens,
        messages: [
          { role: "system", content: system },
          { role: "user", content: prompt },
        ],
        response_format: { type: "json_schema", json_schema: { name: "notes", strict: true, schema } },
      };
      const answer = (await endpoint.create(body as never, { signal })) as {
        choices: { finish_reason: string; message: { content: string | null } }[];
      };
      const [choice] = answer.choices;
      if (choice?.finish_reason !== "stop") throw new Error(`the model stopped with ${choice?.finish_reason}`);
      if (choice.message.content === null) throw new Error("the model refused");
      return choice.message.content;
    },
  };
}
