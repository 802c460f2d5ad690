// Real chat UIs: installed once in the user's cache folder, and served on loopback with their telemetry off.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../scripts/lib/run.mjs";
import { cache } from "../../scripts/lib/toolchain.mjs";
import { serve } from "../support/browser.mjs";
import { scratchFolder } from "../support/scratch.mjs";
import { until } from "./harness.mjs";

const APPS = join(import.meta.dirname, "apps");
const VENV = join(cache, "chat-apps");
const HOST = "127.0.0.1";

/** Each app's program and arguments. Chainlit has no telemetry to turn off. */
const COMMANDS = {
  Gradio: () => ["python", "gradio_app.py"],
  // Given an address, Streamlit does not look up the machine's public one.
  Streamlit: (port) => [
    ...["streamlit", "run", "streamlit_app.py", `--server.address=${HOST}`, `--server.port=${port}`],
    ...["--server.headless=true", "--server.fileWatcherType=none", "--browser.gatherUsageStats=false"],
  ],
  Chainlit: (port) => ["chainlit", "run", "chainlit_app.py", "--headless", "--host", HOST, "--port", port],
};
const GRADIO = { GRADIO_SERVER_NAME: HOST, GRADIO_ANALYTICS_ENABLED: "False", GRADIO_SHARE: "False" };

export function installApps() {
  const [wanted, installed] = [join(APPS, "requirements.txt"), join(VENV, "requirements.txt")];
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(wanted))) return;
  run("python3", ["-m", "venv", "--clear", VENV]);
  run(join(VENV, "bin/pip"), ["install", "--quiet", "--disable-pip-version-check", "--no-compile", "-r", wanted]);
  writeFileSync(installed, readFileSync(wanted));
}

/** Serves an app until the test `t` ends. `received()` lists the messages that reached its Python code. */
export async function startApp(t, name) {
  const [folder, placeholder] = [scratchFolder(), await serve()];
  await placeholder.close();
  const { port, origin } = new URL(placeholder.url);
  cpSync(APPS, folder, { recursive: true });
  writeFileSync(join(folder, "received.jsonl"), "");
  const [program, ...args] = COMMANDS[name](port);
  const env = { ...process.env, ...GRADIO, GRADIO_SERVER_PORT: port, HF_HUB_OFFLINE: "1", DO_NOT_TRACK: "1" };
  const server = spawn(join(VENV, "bin", program), args, { cwd: folder, env, stdio: ["ignore", "ignore", "pipe"] });
  let errors = "";
  server.stderr.on("data", (chunk) => (errors += chunk));
  const exited = once(server, "exit");
  t.after(() => (server.kill("SIGKILL"), exited));
  const isUp = () => {
    if (server.exitCode !== null) throw new Error(`${name} did not start:\n${errors}`);
    return fetch(origin).catch(() => undefined);
  };
  await until(isUp, name, 120);
  const lines = () => readFileSync(join(folder, "received.jsonl"), "utf8").split("\n").slice(0, -1);
  return { origin, received: () => lines().map((line) => JSON.parse(line)) };
}
