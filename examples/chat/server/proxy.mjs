// What an app's own server does: it keeps the API key, adds it to a chat request, and streams the answer back.
import { pipeline } from "node:stream/promises";
import { readBody, Refusal } from "./http.mjs";

/** @typedef {{ url: string | undefined, key: string | undefined, path: string }} Provider */

/** The page's headers that go on. Its cookies and its placeholder for a key do not. */
const SENT = ["content-type", "accept", "anthropic-version", "anthropic-beta"];
const RETURNED = ["content-type", "retry-after", "x-should-retry"];

export class ProviderProxy {
  /** @type {Map<string, Provider>} */
  #providers;

  /** @param {Record<string, string | undefined>} env */
  constructor(env) {
    this.#providers = new Map([
      [
        "anthropic",
        {
          url: env.ANTHROPIC_BASE_URL || "https://api.anthropic.com",
          key: env.ANTHROPIC_API_KEY,
          path: "/v1/messages",
        },
      ],
      [
        "openai",
        { url: env.OPENAI_BASE_URL || "https://api.openai.com/v1", key: env.OPENAI_API_KEY, path: "/chat/completions" },
      ],
      ["compatible", { url: undefined, key: undefined, path: "/chat/completions" }],
    ]);
  }

  /** What the page may know: whether there is a key, and never the key. */
  describe() {
    const shown = [...this.#providers].map(([name, { url, key }]) => [
      name,
      { hasKey: Boolean(key), url: name === "compatible" ? url : undefined },
    ]);
    return Object.fromEntries(shown);
  }

  /**
   * Keeps a key, in this process's memory only. Only the "compatible" provider's URL can be set, and a new
   * URL drops the old key, so that no key reaches a server that it was not given for.
   * @param {string} body JSON: `{ provider, key, url }`
   */
  configure(body) {
    let given;
    try {
      given = JSON.parse(body) ?? {};
    } catch {
      throw new Refusal(400, "The body is not valid JSON.");
    }
    const { provider: name, key = "", url } = given;
    const provider = this.#named(name);
    if (typeof key !== "string" || !/^[\x21-\x7e]*$/.test(key))
      throw new Refusal(400, "A key is ASCII without spaces. Check what was pasted.", "bad_key");
    if (name === "compatible") {
      const base = baseUrl(url);
      if (base !== provider.url) Object.assign(provider, { url: base, key: undefined });
    } else if (!key && !provider.key) {
      throw new Refusal(400, "This provider needs an API key.", "needs_key");
    }
    provider.key = key || provider.key;
  }

  /**
   * @param {string} name
   * @param {string} path
   * @param {import("node:http").IncomingMessage} request
   * @param {import("node:http").ServerResponse} response
   */
  async forward(name, path, request, response) {
    const { url, key, path: allowed } = this.#named(name);
    if (path !== allowed) throw new Refusal(404, `Only ${allowed} is forwarded.`);
    if (!url || (!key && name !== "compatible"))
      throw new Refusal(
        401,
        "The server has no key or URL for this provider. Enter it again under Model.",
        "needs_key",
      );

    const headers = new Headers(
      SENT.flatMap((header) => (header in request.headers ? [[header, String(request.headers[header])]] : [])),
    );
    if (key)
      headers.set(name === "anthropic" ? "x-api-key" : "authorization", name === "anthropic" ? key : `Bearer ${key}`);
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    const body = await readBody(request);
    // A redirect would carry the key elsewhere.
    const answer = await fetch(url.replace(/\/$/, "") + path, {
      method: "POST",
      headers,
      body,
      redirect: "error",
      signal: hangUp.signal,
    }).catch((error) => {
      throw new Refusal(
        502,
        `${new URL(url).host} could not be reached: ${error.cause?.code ?? error.cause?.message ?? error.message}`,
        "provider_unreachable",
      );
    });
    response.writeHead(
      answer.status,
      Object.fromEntries([...answer.headers].filter(([header]) => RETURNED.includes(header))),
    );
    response.flushHeaders();
    await pipeline(answer.body ?? [], response);
  }

  /** @param {string} name */
  #named(name) {
    const provider = this.#providers.get(name);
    if (!provider) throw new Refusal(404, `The providers are ${[...this.#providers.keys()].join(", ")}.`);
    return provider;
  }
}

/** @param {unknown} given */
function baseUrl(given) {
  const url = typeof given === "string" && URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new Refusal(
      400,
      "The URL must be http or https, with no password or query, such as http://127.0.0.1:11434/v1.",
      "bad_url",
    );
  }
  return url.href.replace(/(\/chat\/completions)?\/*$/, "");
}
