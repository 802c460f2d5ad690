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

/** OpenAI, Azure and servers on this machine. Others, such as DeepSeek, may refuse a schema. */
const TAKES_SCHEMA =
  /^https?:\/\/(([\w-]+\.)?api\.openai\.com|[\w-]+\.openai\.azure\.com|localhost|127\.0\.0\.1|\[::1\])([:/]|$)/;

/** It uses Chat Completions, which OpenAI-compatible servers also have. */
export function openaiLlm(
  client: { baseURL?: string; chat: { completions: Endpoint } },
  options: ClientLlmOptions,
): LlmOptions {
  const endpoint = checked(client?.chat?.completions, options, "OpenAI");
  const { model, maxTokens = 2048, ...rest } = options;
  let sendsSchema = client.baseURL === undefined || TAKES_SCHEMA.test(client.baseURL);
  return {
    ...rest,
    async complete({ system, prompt, schema, signal }) {
      const ask = (withSchema: boolean): PromiseLike<unknown> => {
        const described = `${system}\n\nAnswer with one JSON object that fits this schema:\n${JSON.stringify(schema)}`;
        const body = {
          model,
          max_completion_tokens: maxTokens,
          messages: [
            { role: "system", content: withSchema ? system : described },
            { role: "user", content: prompt },
          ],
          response_format: withSchema
            ? { type: "json_schema", json_schema: { name: "notes", strict: true, schema } }
            : { type: "json_object" },
        };
        return endpoint.create(body as never, { signal });
      };
      // A proxy in front of one provider can look like another, so a refusal is answered with the other way.
      const first = sendsSchema;
      const answer = (await ask(first).then(undefined, async (error: { status?: number } | undefined) => {
        if (error?.status !== 400 && error?.status !== 422) throw error as Error;
        const second = await ask(!first);
        sendsSchema = !first;
        return second;
      })) as { choices: { finish_reason: string; message: { content: string | null } }[] };
      const [choice] = answer.choices;
      if (choice?.finish_reason !== "stop") throw new Error(`the model stopped with ${choice?.finish_reason}`);
      if (choice.message.content === null) throw new Error("the model refused");
      return choice.message.content;
    },
  };
}
