// What the Worker's tests share.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { memoryStore, openMemory } from "kedge";

const KEY = new Uint8Array(32).fill(7);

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
  const files = readdirSync(worker.state, { recursive: true }).filter((file) =>
    /-Vault.[0-9a-f]{64}\.sqlite/.test(file),
  );
  return files.map((file) => join(worker.state, file));
}

export const storedBytes = (worker) => Buffer.concat(vaultFiles(worker).map((file) => readFileSync(file)));

/** Waits until `check` gives something truthy. */
export async function until(check, what) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline;) {
    const value = await check();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`Gave up waiting until ${what}`);
}

/** A device on a store of its own, closed when the test ends. It signs in as `user` unless given a `token`. */
export async function device(t, worker, user, { sync, ...options } = {}) {
  const secret = "passphrase" in options || options.recoveryCode ? {} : { key: KEY };
  const settings = sync === null ? undefined : { url: worker.url, token: () => worker.token(user), ...sync };
  const memory = await openMemory({ store: memoryStore(), ...secret, ...options, sync: settings });
  // Failures are asserted where `sync()` rejects.
  memory.on("error", () => undefined);
  t.after(() => memory.close());
  return memory;
}

export const say = (memory, thread, ...texts) =>
  memory.thread(thread).add(texts.map((content) => ({ role: "user", content })));
export const said = async (memory, thread) => (await memory.thread(thread).messages()).map(({ content }) => content);
export const everything = async (memory) => new TextDecoder().decode(await memory.export({ plaintext: true }));

export async function syncAll(...memories) {
  for (const memory of memories) await memory.sync();
}
