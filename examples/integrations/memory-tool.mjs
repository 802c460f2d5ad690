// Claude's memory tool, with its files in a Kedge vault.
import { betaMemoryTool } from "@anthropic-ai/sdk/helpers/beta/memory";
import { memoryToolHandlers } from "kedge/memory-tool";

/**
 * Runs a turn in which Claude may read and write its notes.
 * @param {import("@anthropic-ai/sdk").Anthropic} claude
 * @param {import("kedge").Memory} memory
 * @param {string} content
 */
export function answer(claude, memory, content) {
  return claude.beta.messages.toolRunner({
    model: "claude-sonnet-5-6",
    max_tokens: 1024,
    tools: [betaMemoryTool(memoryToolHandlers(memory))],
    messages: [{ role: "user", content }],
  });
}
