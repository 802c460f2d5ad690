// `memory.attachments`: stored images and files, found by their name, what was said about them, or their content.
import { count, text } from "./arguments.js";
import { dated } from "./dated.js";
import type { Driver } from "./driver.js";

export interface AttachmentOptions {
  /** 5 by default. */
  limit?: number;
  thread?: string;
  scope?: string;
}

export interface Attachment {
  /** The message that holds it. Forgetting that erases it. */
  message: string;
  thread: string;
  at: Date;
  score: number;
  /** "image" or "document" if it was sent without one. */
  name: string;
  kind: "image" | "file" | "text";
  /** A `data:` URL, or the address that was sent. Absent for plain text and for a provider's file id. */
  url?: string;
  /** The content of a document that was sent as plain text. */
  text?: string;
}

export async function attachments(driver: Driver, query: string, options: AttachmentOptions): Promise<Attachment[]> {
  const args = [text(query, "the query"), count(options.limit ?? 5, "limit", 0), options.thread, options.scope];
  return dated<Attachment, "at">(await driver.call("attachments", args), "at");
}
