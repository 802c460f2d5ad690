// What Kedge knows of each chat site. Every list of selectors is tried in order.
import chatgpt from "../sites/chatgpt.json";
import claude from "../sites/claude.json";
import deepseek from "../sites/deepseek.json";
import gemini from "../sites/gemini.json";

export interface Site {
  /** Begins the ids of its threads. The importers use the same, so an imported chat is not stored twice. */
  id: string;
  name: string;
  origin: string;
  /** The path that starts a chat. */
  newChat: string;
  /** Finds a chat's id in the path. Without it, any id-like part of the address is used, or the first exchange. */
  chatId?: string;
  composer: string[];
  send: string[];
  user: string[];
  assistant: string[];
  /** Present while an answer is being written. */
  busy?: string[];
  /** Present in a temporary chat whose address does not say so. */
  temporary?: string[];
}

export const BUILT_IN: readonly Site[] = [claude, chatgpt, gemini, deepseek];

/** A match pattern cannot name a port, so the content script also checks the whole origin. */
export function patternOf(origin: string): string {
  const { protocol, hostname } = new URL(origin);
  return `${protocol}//${hostname}/*`;
}

export function chatIdOf(site: Site, { pathname, hash }: Pick<URL, "pathname" | "hash">): string | undefined {
  if (site.chatId) return new RegExp(site.chatId).exec(pathname)?.[1];
  return `${pathname}${hash}`.split(/[/#?=&]/).findLast((part) => /^(?=.*\d)[\w-]{8,}$/.test(part));
}
