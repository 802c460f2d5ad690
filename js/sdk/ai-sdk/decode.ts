// A message that the core changed or supplied, as the AI SDK's again. It undoes encode.ts.
import { HOSTED_FILE } from "./encode.js";
import { decodeFile, isFile } from "./files.js";
import type { Block, Item, Json, Message, Part, ResultPart } from "./types.js";

export function blocksOf({ content }: Item): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** A result that was shortened is text, whatever it was before. */
function decodeOutput({ content = "", is_error, aiSdk }: Block): ResultPart["output"] {
  const kind = (aiSdk?.output ?? { type: is_error ? "error-text" : "text" }) as ResultPart["output"];
  if (typeof content !== "string")
    return { type: "content", value: (content as Block[]).flatMap(decodePart) } as ResultPart["output"];
  if (kind.type === "execution-denied") return { ...kind, reason: content || undefined };
  if (kind.type === "json" || kind.type === "error-json") {
    try {
      return { ...kind, value: JSON.parse(content) as Json };
    } catch {
      // It goes as text.
    }
  }
  return { ...kind, type: kind.type.startsWith("error") ? "error-text" : "text", value: content };
}

function unmarked(block: Block): Part | undefined {
  const { type, source, aiSdk } = block;
  const rest = aiSdk?.providerOptions && { providerOptions: aiSdk.providerOptions };
  // A text file from another chat goes as text, which every provider takes.
  if (source?.type === "text" && !aiSdk) return { type: "text", text: source.data ?? "" };
  if (isFile(block)) return decodeFile(block);
  switch (type) {
    case "text":
    case "compaction":
      return { type: "text", text: block.text ?? String(block.content), ...rest };
    case "thinking":
    case "redacted_thinking": {
      const anthropic = { signature: block.signature, redactedData: block.data };
      const signed = (block.signature ?? block.data) ? { providerOptions: { anthropic } } : {};
      return { type: "reasoning", text: block.thinking ?? "", ...(rest ?? signed) };
    }
    case "tool_use":
      return { type: "tool-call", toolCallId: block.id ?? "", toolName: block.name ?? "", input: block.input, ...rest };
    case "tool_result": {
      const [toolCallId, toolName] = [block.tool_use_id ?? "", String(aiSdk?.toolName ?? "")];
      return { type: "tool-result", toolCallId, toolName, output: decodeOutput(block), ...rest };
    }
    case "web_fetch_tool_result": {
      const data = (block.content as { content?: Block }).content?.source?.data;
      const restore = (_: string, value: unknown): unknown => (value === HOSTED_FILE ? data : value);
      return block.part && (JSON.parse(JSON.stringify(block.part), restore) as Part);
    }
    default:
      return block.part;
  }
}

function decodePart(block: Block): Part[] {
  const part = unmarked(block);
  if (!part || !block.cache_control) return part ? [part] : [];
  const anthropic = { ...part.providerOptions?.anthropic, cacheControl: block.cache_control };
  return [{ ...part, providerOptions: { ...part.providerOptions, anthropic } }];
}

export function decode(item: Item): Message {
  const { providerOptions, files = [] } = item.aiSdk ?? {};
  // The user's own files come before any that Kedge sends again.
  let nth = 0;
  const blocks = blocksOf(item).map((block) => (isFile(block) ? { aiSdk: files[nth++], ...block } : block));
  const parts = blocks.flatMap(decodePart);
  const role = item.role === "user" && parts.some((part) => part.type === "tool-result") ? "tool" : item.role;
  const content = role === "system" ? blocks.map((block) => block.text ?? "").join("\n\n") : parts;
  return { role, content, ...(providerOptions && { providerOptions }) } as Message;
}
