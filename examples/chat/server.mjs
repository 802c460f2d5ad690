// npm start [-- --port N] [--worker URL] [--no-open]: serves the example chat on loopback.
import { spawn } from "node:child_process";
import { parseArgs } from "node:util";
import { startDemo } from "./server/site.mjs";

/** @param {string} url */
function openBrowser(url) {
  const program = process.platform === "darwin" ? "open" : process.platform === "win32" ? "explorer" : "xdg-open";
  // The address has been printed, so a machine without a browser loses nothing.
  spawn(program, [url], { stdio: "ignore", detached: true })
    .on("error", () => undefined)
    .unref();
}

try {
  const { values } = parseArgs({
    options: {
      // The vault belongs to the page's origin, so the port stays the same from run to run.
      port: { type: "string", default: process.env.PORT ?? "5340" },
      worker: { type: "string", default: "http://127.0.0.1:8787" },
      "no-open": { type: "boolean" },
    },
  });
  if (!/^\d+$/.test(values.port) || Number(values.port) > 65535) throw new Error("--port takes a number up to 65535.");
  if (!/^https?:\/\//.test(values.worker) || !URL.canParse(values.worker))
    throw new Error("--worker takes an http or https URL.");
  const { url } = await startDemo({ port: Number(values.port), worker: values.worker, env: process.env });
  console.log(`The example chat is at ${url}`);
  if (process.stdout.isTTY && !values["no-open"]) openBrowser(url);
} catch (error) {
  const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
  console.error(code === "EADDRINUSE" ? "The port is in use. Choose another: npm start -- --port 5341" : message);
  process.exitCode = 1;
}
