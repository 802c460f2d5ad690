// A model's answer as the message that the AI SDK will put in the next call's history.
import type { Generated, Message, Part, StreamPart } from "./types.js";

type Content = Generated["content"][number];
type Written = Extract<Content, { type: "text" | "reasoning" }>;
export type Answer = Pick<Generated, "content" | "finishReason" | "usage">;

/** The AI SDK puts an empty object in the place of arguments that are missing or are not JSON. */
function parseInput(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return {};
  }
}

function toPart(content: Content): Part[] {
  const { providerMetadata: providerOptions } = content;
  switch (content.type) {
    case "source":
    case "tool-approval-request":
      return [];
    case "text":
      return content.text === "" && !providerOptions ? [] : [{ type: "text", text: content.text, providerOptions }];
    case "tool-call": {
      const { type, toolCallId, toolName, input, providerExecuted } = content;
      return [{ type, toolCallId, toolName, input: parseInput(input), providerExecuted, providerOptions }];
    }
    case "tool-result": {
      const { type, toolCallId, toolName, result, isError, preliminary } = content;
      const output = { type: isError ? "error-json" : "json", value: result } as const;
      return preliminary ? [] : [{ type, toolCallId, toolName, output, providerOptions }];
    }
    default: {
      const { providerMetadata, ...part } = content;
      return [{ ...part, providerOptions }];
    }
  }
}

export function toMessage({ content }: Answer): Message {
  return { role: "assistant", content: content.flatMap(toPart) } as Message;
}

/** Puts a streamed answer together. */
export class StreamedAnswer {
  readonly #content: Content[] = [];
  readonly #open = new Map<string, Written>();
  #finished: Answer | undefined;
  #failed = false;

  /** The answer, if the stream ran to its end without an error. */
  get answer(): Answer | undefined {
    return this.#failed ? undefined : this.#finished;
  }

  add(part: StreamPart): void {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
        return this.#write("text", part);
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        return this.#write("reasoning", part);
      case "tool-call":
      case "tool-result":
      case "file":
      case "reasoning-file":
      case "custom":
        return void this.#content.push(part);
      case "error":
        return void (this.#failed = true);
      case "finish":
        this.#finished = { content: this.#content, finishReason: part.finishReason, usage: part.usage };
    }
  }

  #write(
    type: Written["type"],
    part: Extract<StreamPart, { type: `${Written["type"]}-${"start" | "delta" | "end"}` }>,
  ): void {
    const key = `${type} ${part.id}`;
    let written = part.type.endsWith("start") ? undefined : this.#open.get(key);
    if (!written) {
      written = { type, text: "" } as Written;
      this.#content.push(written);
      this.#open.set(key, written);
    }
    if ("delta" in part) written.text += part.delta;
    written.providerMetadata = part.providerMetadata ?? written.providerMetadata;
  }
}
