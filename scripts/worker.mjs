// npm run worker [-- --port N] [--quick]           the sync Worker on loopback
// npm run worker:deploy [-- --dry-run]              the same on Cloudflare
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { readArguments } from "./lib/package.mjs";
import { Failure, main, root, run } from "./lib/run.mjs";
import {
  buildWorker,
  CONFIG,
  devArguments,
  localVars,
  newSecrets,
  OFFLINE,
  WRANGLER,
  writeVars,
} from "./lib/worker.mjs";

function readOptions() {
  try {
    const { values } = parseArgs({
      args: readArguments(),
      options: { port: { type: "string" }, deploy: { type: "boolean" }, "dry-run": { type: "boolean" } },
    });
    const port = values.port ?? "8787";
    if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error("--port takes a number up to 65535");
    return { ...values, port: Number(port) };
  } catch (error) {
    throw new Failure(error instanceof Error ? error.message : String(error));
  }
}

/** @param {number} port */
async function serve(port) {
  const file = join(root, "worker/.dev.vars");
  if (!existsSync(file)) {
    writeVars(file, localVars());
    console.error("Wrote new secrets to worker/.dev.vars");
  }
  const child = spawn("node", devArguments(CONFIG, port), { env: { ...process.env, ...OFFLINE }, stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "exit");
  process.exitCode = code ?? 0;
}

/** @param {boolean} dryRun */
function deploy(dryRun) {
  /** @type {(args: string[], options?: import("node:child_process").SpawnSyncOptions) => string} */
  const wrangler = (args, options) => run("node", [WRANGLER, ...args, "--config", CONFIG], options);
  wrangler(dryRun ? ["deploy", "--dry-run"] : ["deploy"]);
  if (dryRun) return;

  // Secrets are made once: new ones would sign every device out.
  const listed = wrangler(["secret", "list", "--format", "json"], { stdio: ["inherit", "pipe", "inherit"] });
  if (listed.includes('"SESSION_SECRET"')) return;
  const missing = Object.entries(newSecrets()).filter(([name]) => !listed.includes(`"${name}"`));
  wrangler(["secret", "bulk"], {
    input: JSON.stringify(Object.fromEntries(missing)),
    stdio: ["pipe", "inherit", "inherit"],
  });
  console.log("\nKeep these new secrets, which cannot be shown again:");
  for (const [name, value] of missing) console.log(`${name}=${value}`);
}

await main(async () => {
  const options = readOptions();
  buildWorker();
  if (options.deploy) deploy(options["dry-run"] === true);
  else await serve(options.port);
});
