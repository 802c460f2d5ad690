// One long chat in English, made of LongMemEval's conversations end to end.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/** @typedef {{ role: "user" | "assistant", content: string }} Message */

/**
 * The first `length` messages, in which the user and the assistant take turns.
 * @param {string} data the data folder
 * @param {number} length
 * @returns {Message[]}
 */
export function longChat(data, length) {
  /** @type {Message[]} */
  const chat = [];
  const rows = gunzipSync(readFileSync(join(data, "recall/longmemeval_s.jsonl.gz")));
  for (let start = 0; chat.length < length && start < rows.length;) {
    const end = rows.indexOf("\n", start) + 1 || rows.length;
    /** @type {Message[][]} */
    const sessions = JSON.parse(rows.toString("utf8", start, end)).haystack_sessions;
    for (const { role, content } of sessions.flat()) {
      if (content.trim() && role === (chat.length % 2 === 0 ? "user" : "assistant")) chat.push({ role, content });
    }
    start = end;
  }
  return chat.slice(0, length);
}
