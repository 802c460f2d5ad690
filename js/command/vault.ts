// The vault that the environment names, and its Worker if it has been paired.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileStore } from "../sdk/node.js";
import { type Memory, openMemory } from "../sdk/platform/node.js";
import { explain, UsageError } from "./failure.js";
import { tell } from "./terminal.js";

const SYNC_WAIT_MS = 5000;

function setting(name: string, meaning: string): string {
  const value = process.env[name];
  if (!value) throw new UsageError(`${name} is not set. Set it to ${meaning}.`);
  return value;
}

export const passphrase = (): string => setting("KEDGE_PASSPHRASE", "the passphrase that encrypts the vault");

/** Runs `work` on the open vault. Only a command that writes may make one, so that a mistyped path is noticed. */
export async function withVault(mode: "make" | "existing", work: (memory: Memory) => Promise<void>): Promise<void> {
  // An MCP client starts the command without a shell, so nothing has expanded "~".
  const given = setting("KEDGE_VAULT", "the vault's folder, such as ~/.kedge");
  const folder = resolve(given.replace(/^~(?=$|[\\/])/, homedir));
  const secret = passphrase();
  if (mode === "existing" && !existsSync(join(folder, "kedge-lock")) && !existsSync(join(folder, "kedge-records"))) {
    throw new UsageError(`There is no vault in ${folder}. Check KEDGE_VAULT, or make one with \`kedge import\`.`);
  }
  const memory = await openMemory({ store: fileStore(folder), passphrase: secret });
  memory.on("warning", ({ message }) => tell(`kedge: ${message}`));
  memory.on("error", (error) => {
    // A failure of sync is told where the command waits for it.
    if (memory.account.status.state === "off") tell(`kedge: ${explain(error)}`);
  });
  try {
    await work(memory);
  } finally {
    await memory.close();
  }
}

/** Syncs a paired vault. Failing only warns: the vault works offline, and what is unsent goes out next time. */
export async function syncIfPaired(memory: Memory): Promise<void> {
  if (memory.account.status.state === "off") return;
  await memory.sync().catch((error: unknown) => tell(`kedge: Not synced: ${explain(error)}`));
}

/** The same for a caller that is kept waiting, so it gives up on a slow Worker. Sync goes on in the background. */
export async function syncBriefly(memory: Memory): Promise<void> {
  await Promise.race([syncIfPaired(memory), sleep(SYNC_WAIT_MS, undefined, { ref: false })]);
}
