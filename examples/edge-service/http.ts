// The service's settings, and how it reads bodies and reports failures.
import { KedgeError } from "kedge";

export interface Env {
  USERS: { getByName(name: string): { fetch(request: Request): Promise<Response> } };
  /** Signs the app's HS256 tokens. */
  JWT_SECRET?: string;
  /** Each user's vault key is derived from it. */
  VAULT_SECRET?: string;
  REQUESTS_PER_MINUTE?: string;
}

const MAX_BODY_BYTES = 32 << 20;
const STATUS: Record<string, number> = {
  invalid_argument: 400,
  invalid_request: 400,
  invalid_response: 400,
  unauthorized: 401,
  not_found: 404,
  too_large: 413,
  rate_limited: 429,
};

export function failure(error: unknown, headers?: HeadersInit): Response {
  if (!(error instanceof KedgeError)) throw error;
  const { code, message } = error;
  return Response.json({ error: { code, message } }, { status: STATUS[code] ?? 500, headers });
}

export function secret(env: Env, name: "JWT_SECRET" | "VAULT_SECRET"): Uint8Array<ArrayBuffer> {
  const value = env[name] ?? "";
  if (value.length < 32) throw new KedgeError("not_configured", `Set the secret ${name} to 32 characters or more`);
  return new TextEncoder().encode(value);
}

/** The body's JSON object. Its size is counted as it arrives, since a chunked body declares none. */
export async function readBody(request: Request): Promise<object> {
  const decoder = new TextDecoder();
  let [text, bytes] = ["", 0];
  for await (const chunk of request.body ?? []) {
    if ((bytes += chunk.length) > MAX_BODY_BYTES) throw new KedgeError("too_large", "The body is over 32 MiB");
    text += decoder.decode(chunk, { stream: true });
  }
  try {
    const body: unknown = JSON.parse(text);
    if (typeof body === "object" && body) return body;
  } catch {
    // Reported below, like JSON of the wrong kind.
  }
  throw new KedgeError("invalid_argument", "The body must be a JSON object");
}
