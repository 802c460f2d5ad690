// Which thread a page's chat is. A chat's id names its thread; a chat without one is known by its messages.
import type { Memory } from "kedge";
import type { ChatView, Spoken } from "../shared/messages.js";
import type { Site } from "../shared/sites.js";
import { isAlike, isSame, wordsIn } from "../shared/text.js";

/** Begins the made-up id of a chat that had none. */
const UNNAMED = "~";
/** A message of this many words tells its chat without its answer. */
const TELLING_WORDS = 5;
const QUERY_CHARACTERS = 500;

export async function storedMessages(memory: Memory, thread: string): Promise<Spoken[]> {
  const entries = await memory.thread(thread).entries();
  return entries.flatMap(({ role, text }) => (role === "user" || role === "assistant" ? { role, content: text } : []));
}

/** How many of a thread's messages the page shows. A greeting counts only with its answer, or if `isExpected`. */
function overlap(stored: Spoken[], shown: Spoken[], isExpected: boolean): number {
  const answerAfter = (messages: Spoken[], at: number): string | undefined =>
    messages[at + 1]?.role === "assistant" ? messages[at + 1]?.content : undefined;
  const scoreOf = ({ role, content }: Spoken, at: number): number => {
    const fits = (known: Spoken): boolean => known.role === "user" && isAlike(known.content, content);
    const place = role === "user" && content ? stored.findLastIndex(fits) : -1;
    if (place < 0) return 0;
    const [kept, onPage] = [answerAfter(stored, place), answerAfter(shown, at)];
    if (kept && onPage && isAlike(kept, onPage)) return 2;
    const isTelling = isSame(stored[place]?.content ?? "", content) && wordsIn(content).length >= TELLING_WORDS;
    return Number(isExpected || isTelling);
  };
  return shown.reduce((sum, message, at) => sum + scoreOf(message, at), 0);
}

/** The threads that hold something like the first or the last two of the user's messages. */
async function recalled(memory: Memory, said: Spoken[]): Promise<string[]> {
  const queries = new Set([...said.slice(0, 1), ...said.slice(-2)].map(({ content }) => content));
  const hits = await Promise.all(
    [...queries].map((query) => memory.recall(query.slice(0, QUERY_CHARACTERS), { role: "user", limit: 5 })),
  );
  return hits.flat().map(({ thread }) => thread);
}

/** The thread that already holds some of a chat, if one does. `latest` is where the tab's last turn went. */
export async function threadOf(
  memory: Memory,
  site: Site,
  { id, messages }: ChatView,
  latest: string | undefined,
): Promise<string | undefined> {
  const named = id && (await storedMessages(memory, `${site.id}:${id}`)).length > 0 ? `${site.id}:${id}` : undefined;
  if (named && site.chatId) return named;
  // What looks like an id in an added site's address may be a model's or a workspace's, so an empty page is a new chat.
  const said = messages.filter(({ role }) => role === "user");
  if (said.length === 0) return undefined;

  const isCandidate = (thread?: string): thread is string =>
    Boolean(thread && (thread === named || thread.startsWith(`${site.id}:${id ? UNNAMED : ""}`)));
  let best = { thread: named, score: 0 };
  for (const thread of new Set([latest, named, ...(await recalled(memory, said))].filter(isCandidate))) {
    const stored = (await storedMessages(memory, thread)).slice(-2 * messages.length);
    const score = overlap(stored, messages, thread === latest || thread === named);
    if (score > best.score) best = { thread, score };
  }
  return best.thread;
}

/** A thread for a chat that has none: that of its id, unless it has no id or another chat has taken it. */
export async function newThread(memory: Memory, site: Site, id: string | null | undefined): Promise<string> {
  const isFree = id && (await storedMessages(memory, `${site.id}:${id}`)).length === 0;
  return `${site.id}:${isFree ? id : UNNAMED + crypto.randomUUID()}`;
}
