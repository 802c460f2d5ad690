// `kedge mcp`: the three tools and the profile, over stdio.
import { McpServer, type ToolAnnotations } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Memory } from "../sdk/index.js";
import { type AiSdkTool, memoryTools } from "../sdk/model-tools.js";
import { explain } from "./failure.js";
import { tell } from "./terminal.js";
import { syncBriefly } from "./vault.js";

const INSTRUCTIONS =
  "This is the user's own memory, shared between their chats and apps. Call search_memory before answering " +
  "anything that may depend on what they said before, and remember when they tell you something that will last.";

function newServer(memory: Memory, scope: string | undefined, version: string): McpServer {
  const server = new McpServer({ name: "kedge", version }, { instructions: INSTRUCTIONS });
  const tools = memoryTools(memory, { scope }).aiSdk;

  function register(name: keyof typeof tools, hints: ToolAnnotations): void {
    const { description, inputSchema, execute }: AiSdkTool<object> = tools[name];
    const annotations = { openWorldHint: false, ...hints };
    server.registerTool(name, { description, inputSchema, annotations }, async (input) => {
      if (hints.readOnlyHint) await syncBriefly(memory);
      const text = await execute(input);
      // A client may end this process at any moment, so a write is sent before it is acknowledged.
      if (!hints.readOnlyHint) await syncBriefly(memory);
      return { content: [{ type: "text", text }] };
    });
  }
  register("search_memory", { readOnlyHint: true });
  register("remember", { destructiveHint: false });
  register("forget", { destructiveHint: true, idempotentHint: true });

  const mimeType = "text/plain";
  const description = "What the user has said about themselves, with dates, and how they want to be answered";
  server.registerResource("profile", "kedge://profile", { description, mimeType }, async (uri) => {
    await syncBriefly(memory);
    const { text } = await memory.context("", { scope });
    return { contents: [{ uri: uri.href, mimeType, text }] };
  });
  return server;
}

/** Serves until the client closes standard input. */
export async function serve(memory: Memory, scope: string | undefined, version: string): Promise<void> {
  const ended = new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    process.once("SIGINT", resolve).once("SIGTERM", resolve);
  });
  const connection = serveStdio(() => newServer(memory, scope, version), {
    onerror: (error) => tell(`kedge: ${explain(error)}`),
  });
  if (process.stdin.isTTY) tell("Waiting for an MCP client on standard input. Press Ctrl+C to stop.");
  await ended;
  await connection.close();
}
