import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

/** Runs Node, kills it `ms` after its first line, and resolves to the last number that it printed. */
export async function killAfter(ms, args) {
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  let printed = "";
  child.stdout.on("data", (data) => (printed += data));
  await Promise.race([once(child.stdout, "data"), closed]);
  await sleep(ms);
  child.kill("SIGKILL");
  const [status, signal] = await closed;
  if (signal !== "SIGKILL") throw new Error(`The writer ended by itself, with status ${status}`);
  return Number(printed.trim().split("\n").at(-1));
}
