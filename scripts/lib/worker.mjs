// Builds the sync Worker and runs it under `wrangler dev`, on loopback.
import { spawn } from "node:child_process";
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isQuick } from "./package.mjs";
import { Failure, root } from "./run.mjs";
import { needNode, needPackages } from "./toolchain.mjs";
import { buildModule } from "./wasm.mjs";

export const WRANGLER = join(root, "node_modules/wrangler/bin/wrangler.js");
export const CONFIG = join(root, "worker/wrangler.jsonc");
/** Keeps `wrangler dev` from calling Cloudflare or checking for updates. */
export const OFFLINE = {
  WRANGLER_SEND_METRICS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  WRANGLER_HIDE_BANNER: "true",
};
const LOCAL_ORIGINS = "http://127.0.0.1:*,http://localhost:*,chrome-extension://*,moz-extension://*";

export function buildWorker() {
  needNode();
  needPackages();
  buildModule("worker", isQuick() ? "quick" : "release");
}

export function newSecrets() {
  const secret = () => randomBytes(32).toString("hex");
  return { JWT_SECRET: secret(), SESSION_SECRET: secret(), ENROLL_TOKEN: secret() };
}

/** New secrets, and the origins of pages and extensions on this machine. */
export function localVars() {
  return { ...newSecrets(), ALLOWED_ORIGINS: LOCAL_ORIGINS };
}

/**
 * @param {string} file
 * @param {Record<string, string | number>} vars
 */
export function writeVars(file, vars) {
  const lines = Object.entries(vars).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(file, lines.join(""), { mode: 0o600 });
}

/**
 * An HS256 JWT.
 * @param {Record<string, unknown>} claims
 * @param {string} secret
 */
export function signJwt(claims, secret) {
  const parts = [{ alg: "HS256", typ: "JWT" }, claims].map((part) => Buffer.from(JSON.stringify(part)));
  const signed = parts.map((part) => part.toString("base64url")).join(".");
  return `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;
}

/**
 * @param {string} config
 * @param {number} port 0 for any free one
 */
export function devArguments(config, port) {
  return [WRANGLER, "dev", "--config", config, "--ip", "127.0.0.1", "--port", String(port), "--inspector-port", "0"];
}

/**
 * Starts a Worker for a test, benchmark or demo, with secrets of its own.
 * @param {object} [options]
 * @param {number} [options.port]
 * @param {string} [options.state] the folder of its SQLite files; by default a temporary one
 * @param {Record<string, string | number>} [options.vars] added to `localVars()`
 * @param {string} [options.config] the configuration of another Worker than the sync Worker
 */
export async function startWorker({ port = 0, state, vars: given, config = CONFIG } = {}) {
  if (config === CONFIG) buildWorker();
  else needNode();
  const scratch = mkdtempSync(join(tmpdir(), "kedge-worker-"));
  const vars = { ...localVars(), ...given };
  const folder = state ?? join(scratch, "state");
  mkdirSync(folder, { recursive: true });
  writeVars(join(scratch, "vars"), vars);

  const own = ["--persist-to", folder, "--env-file", join(scratch, "vars"), "--log-level", "warn"];
  const child = spawn("node", [...devArguments(config, port), ...own], {
    env: { ...process.env, ...OFFLINE, WRANGLER_REGISTRY_PATH: scratch, WRANGLER_LOG_PATH: scratch },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    // A group of its own, so that workerd can be ended with it.
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk) => (output += chunk));
  const exited = once(child, "close");
  /** @param {NodeJS.Signals} signal */
  const end = (signal) => child.exitCode === null && !child.signalCode && child.pid && process.kill(-child.pid, signal);
  const onExit = () => end("SIGTERM");
  process.once("exit", onExit);

  /** @param {NodeJS.Signals} signal SIGKILL is a crash */
  async function stop(signal = "SIGTERM") {
    process.off("exit", onExit);
    end(signal);
    await exited;
    rmSync(scratch, { recursive: true, force: true });
  }

  const ready = await Promise.race([once(child, "message"), exited.then(() => undefined)]);
  if (!ready) {
    await stop();
    throw new Failure(`wrangler dev did not start:\n${output}`);
  }
  const bound = Number(JSON.parse(ready[0]).port);
  return {
    url: `http://127.0.0.1:${bound}`,
    port: bound,
    pid: child.pid,
    state: folder,
    vars,
    /** @param {string} sub the user; the token lasts an hour */
    token: (sub) => signJwt({ sub, exp: Math.floor(Date.now() / 1000) + 3600 }, vars.JWT_SECRET),
    output: () => output,
    stop,
  };
}
