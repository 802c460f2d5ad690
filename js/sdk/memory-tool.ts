// `kedge/memory-tool`: handlers for Anthropic's memory tool, with its files in a vault.
import type { Memory } from "./memory.js";

const COMMANDS = ["view", "create", "str_replace", "insert", "delete", "rename"] as const;

export type MemoryToolHandlers = Record<(typeof COMMANDS)[number], (command: object) => Promise<string>>;

/**
 * The handlers that the official SDK's `betaMemoryTool` takes. Each scope has files of its own.
 * A command that fails rejects with a `KedgeError`, whose message the tool runner passes to the model.
 */
export function memoryToolHandlers(memory: Memory, options: { scope?: string } = {}): MemoryToolHandlers {
  const handlers = COMMANDS.map((command) => [
    command,
    (input: object) => memory.notes({ ...input, command }, options),
  ]);
  return Object.fromEntries(handlers) as MemoryToolHandlers;
}
