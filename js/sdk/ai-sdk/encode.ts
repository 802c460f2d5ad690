// The AI SDK's messages in Anthropic's format, which of the core's formats has the most of what they hold: ordered
// parts, files in tool results, and signed thinking. What has no place there travels under `aiSdk`.
import { KedgeError } from "../errors.js";
import { encodeFile, isFile } from "./files.js";
import type { Block, Item, Json, Message, Part, ProviderOptions, Rest, ResultPart } from "./types.js";

/** How the base64 of a PDF, PNG, JPEG or WebP file starts. */
const BASE64_FILE = /^(JVBER|iVBOR|\/9j\/|UklGR)[\w+/=]{1000}/;
/** Stands for such a file in the result of a provider's own tool. */
export const HOSTED_FILE = "kedge-hosted-file";

/** A provider's option of one of these names, whichever provider it is. */
function option(options: ProviderOptions | undefined, ...names: string[]): string | undefined {
  const values = Object.values(options ?? {}).flatMap((own) => names.map((name) => own?.[name]));
  return values.find((value) => typeof value === "string");
}

/** Takes Anthropic's cache mark out, since the core counts marks and must not take a moved one for a change. */
export function splitMark(options: ProviderOptions | undefined): [ProviderOptions | undefined, mark: Json | undefined] {
  const { cacheControl, cache_control, ...own } = options?.anthropic ?? {};
  const mark = cacheControl ?? cache_control;
  if (!mark) return [options, undefined];
  const { anthropic, ...others } = options ?? {};
  const rest = Object.keys(own).length > 0 ? { ...others, anthropic: own } : others;
  return [Object.keys(rest).length > 0 ? rest : undefined, mark];
}

function withRest(block: Block, rest: Rest): Block {
  return Object.values(rest).some((value) => value !== undefined) ? { ...block, aiSdk: rest } : block;
}

/** A part that is counted by its JSON. A file that a provider's tool made or fetched is counted as a file. */
function opaque(part: Part): Block {
  let data: string | undefined;
  const json = JSON.stringify(part, (_, value: unknown) => {
    if (data !== undefined || typeof value !== "string" || !BASE64_FILE.test(value)) return value;
    data = value;
    return HOSTED_FILE;
  });
  if (data === undefined) return { type: "ai_sdk_part", part };
  const content = { content: { source: { type: "base64", data } } };
  return { type: "web_fetch_tool_result", content, part: JSON.parse(json) as Part };
}

/** The content of a result's block. */
function encodeOutput(output: ResultPart["output"]): string | Block[] {
  if (output.type === "content") return (output.value as Part[]).map((part) => encodePart(part, "tool"));
  if (output.type === "execution-denied") return output.reason ?? "";
  return output.type.endsWith("json") ? (JSON.stringify(output.value) ?? "null") : String(output.value);
}

function unmarked(part: Part, role: Message["role"]): Block {
  const { providerOptions } = part;
  switch (part.type) {
    case "text":
      return providerOptions?.anthropic?.type === "compaction"
        ? { type: "compaction", content: part.text, aiSdk: { providerOptions } }
        : withRest({ type: "text", text: part.text }, { providerOptions });
    case "reasoning": {
      const [signature, data] = [option(providerOptions, "signature"), option(providerOptions, "redactedData")];
      return withRest(
        { type: data ? "redacted_thinking" : "thinking", thinking: part.text, signature, data },
        { providerOptions },
      );
    }
    case "file":
      return encodeFile(part) ?? opaque(part);
    case "reasoning-file":
      return encodeFile(part as Part as Extract<Part, { type: "file" }>) ?? opaque(part);
    case "tool-call":
      return part.providerExecuted
        ? opaque(part)
        : withRest(
            { type: "tool_use", id: part.toolCallId, name: part.toolName, input: part.input },
            { providerOptions },
          );
    case "tool-result": {
      if (role === "assistant") return opaque(part);
      const { toolCallId, toolName, output } = part;
      const kind = { type: output.type, providerOptions: (output as Rest).providerOptions };
      return {
        type: "tool_result",
        tool_use_id: toolCallId,
        content: encodeOutput(output),
        aiSdk: { toolName, output: kind, providerOptions },
      };
    }
    default:
      return opaque(part);
  }
}

function encodePart(part: Part, role: Message["role"]): Block {
  const [providerOptions, mark] = splitMark(part.providerOptions);
  return mark ? { ...unmarked({ ...part, providerOptions }, role), cache_control: mark } : unmarked(part, role);
}

export function encode(message: Message): Item {
  const parts = typeof message?.content === "string" ? [{ type: "text", text: message.content }] : message?.content;
  if (!Array.isArray(parts) || !parts.every((part) => typeof part?.type === "string"))
    throw new KedgeError(
      "invalid_request",
      "a message needs `content` that is a string or a list of parts with a `type`",
    );
  const content = (parts as Part[]).map((part) => encodePart(part, message.role));
  const [providerOptions, mark] = splitMark(message.providerOptions);
  // A message's mark means its last part, and must stay there when Kedge adds another.
  const last = content.at(-1);
  if (last && mark) last.cache_control ??= mark;

  const hasResults = content.some((block) => block.type === "tool_result");
  const item: Item = { role: message.role === "tool" && hasResults ? "user" : message.role, content };
  if (providerOptions) item.aiSdk = { providerOptions };
  if (message.role === "user" && content.some(isFile)) {
    item.aiSdk = { ...item.aiSdk, files: content.filter(isFile).map((block) => block.aiSdk ?? {}) };
    for (const block of content.filter(isFile)) delete block.aiSdk;
  }
  const encrypted = (parts as Part[]).flatMap(
    (part) => option(part.providerOptions, "reasoningEncryptedContent", "thoughtSignature") ?? [],
  );
  if (encrypted.length > 0) item.reasoning_details = encrypted.map((data) => ({ format: "unknown", data }));
  return item;
}
