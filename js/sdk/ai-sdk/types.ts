// The AI SDK's types for a model call, and the form in which the core is given them.
import type { LanguageModelMiddleware } from "ai";

export type ModelCall = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0];
export type Params = ModelCall["params"];
export type Message = Params["prompt"][number];
export type Part = Exclude<Message["content"], string>[number];
export type FilePart = Extract<Part, { type: "file" }>;
export type ResultPart = Extract<Part, { type: "tool-result" }>;
export type ProviderOptions = NonNullable<Message["providerOptions"]>;
export type Json = Exclude<ProviderOptions[string][string], undefined>;
export type Generated = Awaited<ReturnType<ModelCall["doGenerate"]>>;
export type StreamPart =
  Awaited<ReturnType<ModelCall["doStream"]>>["stream"] extends ReadableStream<infer P> ? P : never;

/** The fields of an AI SDK part for which its block has no place. */
export type Rest = Record<string, unknown> & { providerOptions?: ProviderOptions };

/** A content block of Anthropic's Messages format, or Gemini's part for a file that Anthropic has no block for. */
export interface Block {
  type?: string;
  text?: string;
  thinking?: string;
  signature?: string;
  data?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  is_error?: boolean;
  content?: unknown;
  title?: string;
  source?: { type: string; media_type?: string; data?: string; url?: string };
  inlineData?: { mimeType: string; data: string; displayName?: string };
  fileData?: { mimeType: string; fileUri: string; displayName?: string };
  cache_control?: Json;
  /** A part that the core only counts and stores. */
  part?: Part;
  aiSdk?: Rest;
}

/** A message of Anthropic's Messages format. */
export interface Item {
  role: "system" | "user" | "assistant" | "tool";
  content: string | Block[];
  /** Encrypted reasoning that is not Claude's, in the shape that the core counts and never drops. */
  reasoning_details?: { format: "unknown"; data: string }[];
  aiSdk?: {
    providerOptions?: ProviderOptions;
    /** The `aiSdk` of each of a user's files. A file's block may be sent again to any provider, so it stays clean. */
    files?: Rest[];
    /** The place of the UI message that it came from. */
    source?: number;
    /** The id of a user's UI message, which an edit keeps. */
    id?: string;
  };
}
