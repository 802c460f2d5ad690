// What the Worker's tests share.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** One HTTP call: the response, its JSON, and for a refusal its status and code. */
export async function call(worker, path, { token, body, headers, method = body ? "POST" : "GET" } = {}) {
  const response = await fetch(worker.url + path, {
    method,
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
    body: body instanceof Uint8Array ? body : body && JSON.stringify(body),
  });
  const json = await response.json().catch(() => undefined);
  return { response, json, refusal: json?.error && [response.status, json.error.code] };
}

export const hello = (more) => ({ seed: randomBytes(12).toString("hex"), name: "测试", ...more });

export const signIn = (worker, token, more) => call(worker, "/v1/session", { token, body: hello(more) });

/** The SQLite files of the users' Durable Objects, write-ahead logs included. */
export function vaultFiles(worker) {
  const files = readdirSync(worker.state, { recursive: true }).filter((file) => /-Vault.[0-9a-f]{64}\.sqlite/.test(file));
  return files.map((file) => join(worker.state, file));
}

export const storedBytes = (worker) => Buffer.concat(vaultFiles(worker).map((file) => readFileSync(file)));

/** Waits until `check` gives something truthy. */
export async function until(check, what) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; ) {
    const value = await check();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`Gave up waiting until ${what}`);
}
