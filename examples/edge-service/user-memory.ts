// One user's memory, in a Durable Object of its own.
import type { DurableObjectState } from "@cloudflare/workers-types";
import { type Format, KedgeError, type Memory, openMemory, type Thread, type Trace } from "kedge";
import { durableObjectStore } from "kedge/edge";
import { type Env, failure, readBody, secret } from "./http.js";

/** The fields of any route's body. Kedge checks their types. */
interface Body {
  thread: string;
  format: Format;
  history?: "stored";
  budget?: number;
  request: { messages?: unknown; input?: unknown };
  response: object;
  trace?: string;
  messages: Parameters<Thread["add"]>[0];
}

export class UserMemory {
  #memory?: Promise<Memory>;
  #trace: Trace | null = null;
  /** A token bucket. It need not be stored: it has filled again by the time an idle object is evicted. */
  #allowance = { left: Infinity, at: 0 };

  constructor(
    private readonly ctx: DurableObjectState,
    private readonly env: Env,
  ) {}

  async fetch(request: Request): Promise<Response> {
    const wait = this.#secondsToWait();
    if (wait > 0) {
      return failure(new KedgeError("rate_limited", `Try again in ${wait} s`), { "retry-after": String(wait) });
    }
    return this.#answer(request).then(
      (body) => Response.json(body, { headers: { "cache-control": "no-store" } }),
      failure,
    );
  }

  async #answer(request: Request): Promise<object> {
    const route = `${request.method} ${new URL(request.url).pathname}`;
    const body = (request.method === "POST" ? await readBody(request) : {}) as Body;
    const memory = await (this.#memory ??= this.#open().catch((error: unknown) => {
      this.#memory = undefined;
      throw error;
    }));
    const thread = (): Thread => memory.thread(body.thread, { history: body.history });

    switch (route) {
      case "POST /inject-context": {
        const { request, trace } = await thread().prepare(body.request, { format: body.format, budget: body.budget });
        this.#trace = trace;
        return { messages: request.messages ?? request.input, trace: trace.id, tokens: trace.tokens };
      }
      case "POST /record":
        return thread().record(body.response, { trace: body.trace });
      case "POST /messages": {
        if (!Array.isArray(body.messages)) throw new KedgeError("invalid_argument", "`messages` must be a list");
        return {
          ids: await thread().add(body.messages.map((said) => ({ ...said, at: said?.at && new Date(said.at) }))),
        };
      }
      case "GET /debug/memory":
        return { trace: this.#trace, rules: await memory.rules(), facts: await memory.facts() };
      default:
        throw new KedgeError("not_found", `There is no route ${route}`);
    }
  }

  async #open(): Promise<Memory> {
    const name = this.ctx.id.toString();
    const root = await crypto.subtle.importKey("raw", secret(this.env, "VAULT_SECRET"), "HKDF", false, ["deriveBits"]);
    const derivation = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: new TextEncoder().encode(name) };
    const key = new Uint8Array(await crypto.subtle.deriveBits(derivation, root, 256));
    return openMemory({ name, key, store: durableObjectStore(this.ctx.storage), timeZone: "UTC" });
  }

  /** Takes one request from the bucket, or says how long until there is one. */
  #secondsToWait(): number {
    const [perMinute, at] = [Number(this.env.REQUESTS_PER_MINUTE) || 120, Date.now()];
    const left = Math.min(perMinute, this.#allowance.left + ((at - this.#allowance.at) * perMinute) / 60_000);
    this.#allowance = { left: left >= 1 ? left - 1 : left, at };
    return left >= 1 ? 0 : Math.ceil(((1 - left) * 60) / perMinute);
  }
}
