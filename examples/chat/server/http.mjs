// Reading requests and refusing them.

/** Kedge's own limit for a request. */
const MAX_BYTES = 32 * 2 ** 20;

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   * @param {string} [code] lets the page word it in the user's language
   */
  constructor(status, message, code) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

/**
 * Lets only this server's own pages through. Any site can make a browser send a request to loopback, and
 * a site whose name resolves to 127.0.0.1 can read the answer too, so the name is checked as well as the origin.
 * @param {import("node:http").IncomingMessage} request
 * @param {boolean} isApi
 */
export function guard({ headers, method, socket }, isApi) {
  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  if (!hosts.includes(headers.host ?? "")) throw new Refusal(403, `This server answers only as ${hosts.join(" or ")}.`);
  if (!isApi) return;
  const fromHere = headers.origin === undefined ? method === "GET" : headers.origin === `http://${headers.host}`;
  if (!fromHere || (headers["sec-fetch-site"] ?? "same-origin") !== "same-origin") {
    throw new Refusal(403, "Only the example chat's own page may call this.");
  }
}

/** @param {import("node:http").IncomingMessage} request */
export async function readBody(request) {
  if (!request.headers["content-type"]?.startsWith("application/json"))
    throw new Refusal(415, "The body must be JSON.");
  const chunks = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Refusal(413, "The request is larger than 32 MiB.", "too_large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/**
 * @param {import("node:http").ServerResponse} response
 * @param {unknown} value
 */
export function sendJson(response, value, status = 200) {
  response
    .writeHead(status, { "content-type": "application/json", "cache-control": "no-store" })
    .end(JSON.stringify(value));
}
