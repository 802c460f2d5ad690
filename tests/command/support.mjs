// Runs the `kedge` command as a user would: in a process of its own, on a vault in a scratch folder.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { root } from "../support/browser.mjs";
import { scratchFolder } from "../support/scratch.mjs";

const program = join(root, JSON.parse(readFileSync(join(root, "package.json"), "utf8")).bin.kedge);

/** The environment for a vault that does not exist yet. */
export const newVault = (passphrase = "a test passphrase") => ({
  KEDGE_VAULT: join(scratchFolder(), "vault"),
  KEDGE_PASSPHRASE: passphrase,
});

export function kedge(env, ...args) {
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [program, ...args], { env }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
    child.stdin.end();
  });
}

/** The official client, connected to `kedge mcp` until the test ends. `call` gives a tool's text, or throws it. */
export async function connect(t, env, { args = [], protocol } = {}) {
  const options = protocol && { versionNegotiation: { mode: { pin: protocol } } };
  const client = new Client({ name: "test", version: "1" }, options);
  t.after(() => client.close());
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [program, "mcp", ...args], env }));
  async function call(name, input) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }
  const profile = async () => (await client.readResource({ uri: "kedge://profile" })).contents[0].text;
  return { client, call, profile };
}
