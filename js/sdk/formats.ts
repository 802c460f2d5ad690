// How `fetch` recognises each request format. Everything else about a format is in src/formats/request/api.
import type { Format } from "../../pkg/core/kedge.js";

interface Endpoint {
  path: RegExp;
  /** The field of a request that holds its messages. */
  list: string;
  /** An error as this provider's clients expect it. */
  error(code: string, message: string): object;
}

const type = "invalid_request_error";
const openaiError = (code: string, message: string): object => ({ error: { type, code, message, param: null } });

export const ENDPOINTS: Record<Format, Endpoint> = {
  anthropic: {
    // Anthropic's own path, Bedrock's, and Vertex's.
    path: /(\/messages|\/model\/.*(anthropic|claude).*\/invoke(-with-response-stream)?|\/anthropic\/models\/[^/]+:(raw|streamRaw)Predict)\/?$/,
    list: "messages",
    error: (code, message) => ({ type: "error", error: { type, code, message } }),
  },
  "openai-chat": { path: /\/chat\/completions\/?$/, list: "messages", error: openaiError },
  "openai-responses": { path: /\/responses\/?$/, list: "input", error: openaiError },
  gemini: {
    path: /:(generate|streamGenerate)Content\/?$/,
    list: "contents",
    error: (_, message) => ({ error: { code: 400, status: "INVALID_ARGUMENT", message } }),
  },
};

export const FORMATS: readonly Format[] = Object.keys(ENDPOINTS) as Format[];
