// A real PostgreSQL on loopback, in a folder of its own, for as long as a test file or benchmark needs it.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { needPostgres } from "../../scripts/lib/toolchain.mjs";

const NOBODY = 65534;

/** @returns {Promise<number>} */
async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/** @param {Record<string, string>} [settings] the server's, by name */
export async function startPostgres(settings = {}) {
  const bin = needPostgres();
  const folder = mkdtempSync(join(tmpdir(), "kedge-postgres-"));
  const [data, passwordFile, password] = [join(folder, "data"), join(folder, "password"), randomUUID()];
  // PostgreSQL refuses to run as root.
  const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (account) chownSync(folder, NOBODY, NOBODY);
  const options = { ...account, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  writeFileSync(passwordFile, password);
  const signIn = ["--username=kedge", `--pwfile=${passwordFile}`, "--auth=scram-sha-256"];
  execFileSync(join(bin, "initdb"), [...signIn, "--encoding=UTF8", "--no-sync", data], {
    ...options,
    encoding: "utf8",
  });

  const port = await freePort();
  const all = { listen_addresses: "127.0.0.1", port, unix_socket_directories: "", ...settings };
  const args = ["-D", data, ...Object.entries(all).map(([name, value]) => `--${name}=${value}`)];
  const server = spawn(join(bin, "postgres"), args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(server, "exit");
  process.on("exit", () => server.kill("SIGQUIT"));
  await new Promise((resolve, reject) => {
    let log = "";
    server.stderr.on("data", (text) => {
      log = log.slice(-4000) + text;
      if (log.includes("ready to accept connections")) resolve(undefined);
    });
    exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
  });

  const config = { host: "127.0.0.1", port, user: "kedge", password, database: "postgres" };
  /** @type {pg.Pool[]} */
  const pools = [];
  return {
    config,
    /** A pool that is ended with the server. @param {pg.PoolConfig} [more] */
    pool(more) {
      // A test may end a connection that is idle in the pool.
      const pool = new pg.Pool({ ...config, idleTimeoutMillis: 1000, ...more }).on("error", () => {});
      pools.push(pool);
      return pool;
    },
    async stop() {
      await Promise.allSettled(pools.map((pool) => pool.end()));
      server.kill("SIGQUIT");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/**
 * The same pool, with each round trip of its connections passed through `intercept`.
 * @param {pg.Pool} pool
 * @param {(text: string, send: () => Promise<unknown>, client: pg.PoolClient) => Promise<unknown>} intercept
 * @returns {import("kedge/sql").PostgresPool}
 */
export function intercepted(pool, intercept) {
  return {
    async connect() {
      const client = await pool.connect();
      return {
        query: (text) => intercept(text, () => client.query(text), client),
        release: (destroy) => client.release(destroy),
        on: (event, listener) => client.on(event, listener),
        off: (event, listener) => client.off(event, listener),
      };
    },
  };
}
