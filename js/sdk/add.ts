// Bulk history on its way to the core.
import type { ThreadName } from "../../pkg/core/kedge.js";
import { invalid, json, time } from "./arguments.js";
import type { Driver } from "./driver.js";
import { KedgeError } from "./errors.js";
import { isTooLong, MAX_BYTES } from "./limits.js";
import type { AddedMessage } from "./types.js";

export interface AddOptions {
  /** The messages are the thread's whole history: those already stored are not added again, and edits branch. */
  whole?: boolean;
  title?: string;
}

/** A long history is stored in commits of about this size, which keeps each call into WebAssembly short. */
const CHUNK_BYTES = 512 * 1024;
const ROLES: readonly string[] = ["user", "assistant", "tool", "system", "developer"];

export async function add(
  driver: Driver,
  thread: ThreadName,
  messages: readonly AddedMessage[],
  { whole = false, title }: AddOptions,
): Promise<string[]> {
  if (!Array.isArray(messages)) throw invalid("add takes a list of { role, content, at }");
  const chunks: { item: object; at: number | undefined }[][] = [];
  let bytes = 0;
  for (const [nth, message] of (messages as readonly AddedMessage[]).entries()) {
    // Checked here, since a bad message anywhere must refuse the call before any chunk is stored.
    const hasContent =
      typeof message?.content === "string" || Array.isArray(message?.content) || (message && "tool_calls" in message);
    if (!hasContent || !ROLES.includes(message.role)) {
      throw invalid(
        `message ${nth} needs a \`role\` (${ROLES.join(", ")}) and \`content\` that is a string or a list of blocks`,
      );
    }
    const { at, ...item } = message;
    const content = typeof item.content === "string" ? item.content : json(item);
    if (chunks.length === 0 || (bytes >= CHUNK_BYTES && !whole)) {
      chunks.push([]);
      bytes = 0;
    }
    bytes += content.length + 64;
    if (isTooLong(content)) throw new KedgeError("too_large", `message ${nth} is larger than 32 MiB`);
    if (bytes > MAX_BYTES * 2) throw new KedgeError("too_large", `message ${nth} takes the whole history past 64 MiB`);
    chunks.at(-1)?.push({ item, at: at === undefined ? undefined : time(at, `\`at\` of message ${nth}`) });
  }
  const ids: string[][] = [];
  for (const chunk of chunks) {
    const [added] = await driver.call("add", [{ thread, messages: { json: json(chunk) }, whole, title }]);
    ids.push(added?.ids ?? []);
  }
  return ids.flat();
}
