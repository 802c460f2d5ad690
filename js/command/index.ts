#!/usr/bin/env node
// The `kedge` command: reads the arguments, and runs one subcommand.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { excerpt } from "../sdk/excerpt.js";
import { checkOptions } from "../sdk/sync/session.js";
import { explain, UsageError } from "./failure.js";
import { exportTo, importFiles } from "./files.js";
import { serve } from "./mcp.js";
import { counted, plain, plainJson, progress, tell } from "./terminal.js";
import { syncBriefly, withVault } from "./vault.js";

const OPTIONS = {
  scope: { type: "string" },
  limit: { type: "string" },
  url: { type: "string" },
  json: { type: "boolean" },
  plaintext: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
} as const;
type Options = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

interface Command {
  usage: string;
  does: string;
  /** The least and the most arguments that it takes, and its options. */
  takes: [number, number];
  options: (keyof Options)[];
  run(args: string[], options: Options): Promise<void>;
}

const LINE_CHARS = 300;
const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")) as {
  version: string;
};

async function search(query: string, { scope, limit = "10", json }: Options): Promise<void> {
  if (!query.trim()) throw new UsageError("The query is empty. Give some words to look for.");
  if (!/^[1-9]\d*$/.test(limit)) throw new UsageError(`--limit is "${limit}". Give a whole number, 1 or more.`);
  await withVault("existing", async (memory) => {
    await syncBriefly(memory);
    const hits = await memory.recall(query, { scope, limit: Number(limit) });
    if (json) return console.log(plainJson(hits));
    if (hits.length === 0) tell("Nothing matches.");
    for (const { at, thread, role, text } of hits) {
      const date = at.getTime() === 0 ? "undated" : at.toISOString().slice(0, 10);
      console.log([date, thread, role, excerpt(text, query, LINE_CHARS)].map(plain).join("\t"));
    }
  });
}

async function pair(code: string, { url }: Options): Promise<void> {
  if (!url)
    throw new UsageError("The Worker's address is missing. Add --url and the address that the other device uses.");
  try {
    checkOptions({ url });
  } catch {
    throw new UsageError(`--url is "${url}". Give the Worker's address, which is https, or http on loopback.`);
  }
  await withVault("make", async (memory) => {
    progress("Pairing, and downloading the vault");
    await memory.account.connect({ url, token: code.trim(), deviceName: "kedge command", remember: true });
    tell(`Paired. The vault holds ${counted((await memory.threads()).length, "chat")}, and syncs whenever it is open.`);
  });
}

const COMMANDS: Record<string, Command> = {
  mcp: {
    usage: "mcp [--scope NAME]",
    does: "Serves memory to an MCP client over stdio",
    takes: [0, 0],
    options: ["scope"],
    run: (_, { scope }) => withVault("make", (memory) => serve(memory, scope, version)),
  },
  import: {
    usage: "import FILE...",
    does: "Adds ChatGPT, Claude or Kedge exports",
    takes: [1, Infinity],
    options: [],
    run: importFiles,
  },
  search: {
    usage: "search WORDS... [--scope NAME] [--limit N] [--json]",
    does: "Lists the messages that match, best first",
    takes: [1, Infinity],
    options: ["scope", "limit", "json"],
    run: (words, options) => search(words.join(" "), options),
  },
  export: {
    usage: "export FILE [--plaintext]",
    does: "Writes the whole vault to a new file",
    takes: [1, 1],
    options: ["plaintext"],
    run: ([file = ""], { plaintext = false }) => exportTo(file, plaintext),
  },
  pair: {
    usage: "pair CODE --url WORKER",
    does: "Shares memory with the device that showed the code",
    takes: [1, 1],
    options: ["url"],
    run: ([code = ""], options) => pair(code, options),
  },
};

const HELP = `${Object.values(COMMANDS)
  .map(({ usage, does }) => `kedge ${usage}\n    ${does}`)
  .join("\n")}

KEDGE_VAULT              The vault's folder
KEDGE_PASSPHRASE         Its passphrase
KEDGE_EXPORT_PASSPHRASE  The passphrase of an exported file, if it is another`;

function readArguments(): { values: Options; positionals: string[] } {
  try {
    return parseArgs({ options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new UsageError(`${explain(error).split(/\.\s/)[0]}. See \`kedge --help\`.`);
  }
}

async function main(): Promise<void> {
  const { values, positionals } = readArguments();
  const [name = "", ...args] = positionals;
  if (values.help || name === "help") return console.log(HELP);
  if (values.version) return console.log(version);
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) {
    const cause = name ? `There is no command "${name}"` : "No command was given";
    throw new UsageError(`${cause}. Choose from ${Object.keys(COMMANDS).join(", ")}, or see \`kedge --help\`.`);
  }
  const misuse = (cause: string): UsageError => new UsageError(`${cause}. Usage: kedge ${command.usage}`);
  const stray = Object.keys(values).find((option) => !command.options.includes(option as keyof Options));
  if (stray) throw misuse(`${name} has no --${stray}`);
  if (args.length < command.takes[0]) throw misuse("An argument is missing");
  if (args.length > command.takes[1]) throw misuse("There are too many arguments");
  await command.run(args, values);
}

await main().catch((error: unknown) => {
  tell(`kedge: ${explain(error)}`);
  process.exitCode = error instanceof UsageError ? 2 : 1;
});
