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
  /** Finds a chat's id in the path. Without it, any id-like part of the address is tried. */
  chatId?: string;
  composer: string[];
  /** Without it, the send button is looked for beside the composer. */
  send?: string[];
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

type Address = Pick<URL, "pathname" | "search" | "hash">;

/** A path's segment or a parameter whose name says that an id follows. */
const NAMES_A_CHAT = /^(c|t|[cs]?id|uuid|.*(chat|conv|conversation|thread|session|dialog|topic)s?[_-]?(id)?)$/i;
/** A UUID, or a long run of letters and digits. A name such as "llama-3-70b" has only short ones. */
const LOOKS_RANDOM = /[0-9a-f]{8}-[0-9a-f]{4}-|(?=[a-z]*\d)[a-z\d]{10}/i;

function idInPath(path: string): string | undefined {
  const isId = (part: string, at: number, parts: string[]): boolean =>
    LOOKS_RANDOM.test(part) || (/^[\da-f]*\d[\da-f]*$/.test(part) && NAMES_A_CHAT.test(parts[at - 1] ?? ""));
  return path.split("/").findLast(isId);
}

function idInQuery(query: string): string | undefined {
  return [...new URLSearchParams(query)].find(([name, value]) => NAMES_A_CHAT.test(name) && /\d/.test(value))?.[1];
}

/** On an added site this is a guess, which the chat's messages then confirm or refute. */
export function chatIdOf(site: Pick<Site, "chatId">, { pathname, search, hash }: Address): string | undefined {
  if (site.chatId) return new RegExp(site.chatId).exec(pathname)?.[1];
  const [route = "", routeQuery = ""] = hash.slice(1).split("?");
  return idInQuery(`${search}&${routeQuery}&${route}`) ?? idInPath(route) ?? idInPath(pathname);
}

/** Where an added site probably starts a chat, to judge by the address of one. */
export function newChatOf({ pathname }: Address): string {
  return idInPath(pathname) ? "/" : pathname;
}
