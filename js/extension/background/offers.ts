// What a message that is being typed would be given.
import type { Addition, Memory, Thread, ThreadOptions } from "kedge";
import type { Draft, Offer, Spoken, Unticked } from "../shared/messages.js";
import type { Site } from "../shared/sites.js";
import { blocksIn } from "../shared/text.js";
import { stateOf } from "./tabs.js";
import { threadOf } from "./threads.js";
import { vault } from "./vault.js";

/** The site keeps the whole history itself, so nothing is ever cut. */
export const THREAD_OPTIONS: ThreadOptions = { format: "openai-chat", budget: Infinity, history: "stored" };
const MAX_TRIES = 20;

/** The latest lookup, which would otherwise be repeated at every key. */
let located: { chat: string; thread: string | undefined } | undefined;
/** The ids of rules that are known to be stored. */
const storedRules = new Set<string>();

/** Previews a turn without the items that `isWanted` refuses, nor any that it refuses of those that take their room. */
export async function previewOnly(
  thread: Thread,
  messages: Spoken[],
  isWanted: (item: Addition) => boolean | Promise<boolean>,
): Promise<{ items: Addition[]; blocks: string; omit: string[] }> {
  let omit: string[] = [];
  for (let tries = 1; ; tries++) {
    const { request, trace } = await thread.prepare({ messages }, { record: false, omit });
    const unwanted: string[] = [];
    for (const item of trace.added) if (!(await isWanted(item))) unwanted.push(item.id);
    if (unwanted.length === 0 || tries === MAX_TRIES) {
      return { items: trace.added, blocks: blocksIn(request.messages.at(-1)?.content ?? "").join("\n\n"), omit };
    }
    // What had no room would otherwise come in next, a few items at each try.
    const waiting = trace.leftOut.flatMap(({ id }) => (id && !trace.added.some((item) => item.id === id) ? id : []));
    omit = [...new Set([...omit, ...unwanted, ...waiting])];
  }
}

/** A rule that the draft itself sets is in the message already, and may be only half typed. */
async function isSetByDraft(memory: Memory, { id, kind }: Addition): Promise<boolean> {
  if (kind !== "rule" || storedRules.has(id)) return false;
  for (const rule of await memory.rules()) storedRules.add(rule.id);
  return !storedRules.has(id);
}

export async function offer(site: Site, tab: number, { chat, text }: Draft, unticked: Unticked): Promise<Offer> {
  const [memory, { carried, held, latest }] = await Promise.all([vault(), stateOf(tab)]);
  const key = JSON.stringify([tab, latest, chat.id, chat.messages.filter(({ role }) => role === "user")]);
  const lookup =
    located?.chat === key ? located : { chat: key, thread: await threadOf(memory, site, chat, latest?.thread) };
  located = lookup;
  // A chat with no thread yet is drafted in one that stores nothing.
  const thread = lookup.thread
    ? memory.thread(lookup.thread, THREAD_OPTIONS)
    : memory.thread(`draft of ${carried ?? "a new chat"}`, { ...THREAD_OPTIONS, private: true });
  // The thread to carry on from may have been forgotten since.
  if (!lookup.thread && carried) await thread.merge(carried).catch(() => undefined);

  const messages: Spoken[] = [{ role: "user", content: text }];
  const wasGiven = ({ id, kind }: Addition): boolean =>
    kind !== "rule" && Boolean(held?.turn.given.some((given) => given.id === id));
  const all = await previewOnly(
    thread,
    messages,
    async (item) => !wasGiven(item) && !(await isSetByDraft(memory, item)),
  );
  if (unticked === "all") return { items: all.items, given: [], blocks: "" };
  const ticked = all.items.filter((item) => !unticked.some(({ id, text }) => id === item.id || text === item.text));
  const isTicked = (item: Addition): boolean => ticked.some(({ id, text }) => id === item.id && text === item.text);
  const chosen = ticked.length === all.items.length ? all : await previewOnly(thread, messages, isTicked);
  const given = chosen.items.every(isTicked) ? chosen.items.map(({ id, kind }) => ({ id, kind })) : [];
  return { items: all.items, given, blocks: given.length > 0 ? chosen.blocks : "" };
}
