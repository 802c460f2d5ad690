// Storing what was said. Nothing is taken from a page unless the user was seen to send it, or asks for it.
import type { Memory } from "kedge";
import type { ChatView, Spoken, Turn } from "../shared/messages.js";
import type { Site } from "../shared/sites.js";
import { isAlike, isSame } from "../shared/text.js";
import { previewOnly, THREAD_OPTIONS } from "./offers.js";
import { stateOf, type TabState, update } from "./tabs.js";
import { newThread, storedMessages, threadOf } from "./threads.js";
import { vault } from "./vault.js";

type Latest = NonNullable<TabState["latest"]>;

/** A page does not say when a message was written. This time is quoted as "undated", and replaces nothing newer. */
const UNDATED = new Date(0);

function inOrder<T>(tab: number, work: (memory: Memory, state: TabState) => Promise<T>): Promise<T> {
  return navigator.locks.request(`turns ${tab}`, async () => work(await vault(), await stateOf(tab))) as Promise<T>;
}

async function storeMessage(memory: Memory, id: string, { key, text, given, replaces }: Turn): Promise<Latest> {
  const messages: Spoken[] = [{ role: "user", content: text }];
  if (replaces !== undefined) {
    const stored = await storedMessages(memory, id);
    const at = stored.findLastIndex(({ role, content }) => role === "user" && isSame(content, replaces));
    // An edit repeats most of its message, so that of a message that was not recorded stays off the record too.
    if (at < 0) return { key, thread: id };
    messages.unshift(...stored.slice(0, at));
  }
  const thread = memory.thread(id, { ...THREAD_OPTIONS, history: replaces === undefined ? "stored" : "app" });
  // The thread must not count as seen by the model anything that the site did not get.
  const { omit } = await previewOnly(thread, messages, (item) => given.some(({ id }) => id === item.id));
  const { trace } = await thread.prepare({ messages }, { omit });
  return { key, thread: id, trace: trace.id };
}

/** A later answer to the same message takes the place of an earlier one. */
async function storeAnswer(memory: Memory, { thread, trace }: Latest, content: string | undefined): Promise<void> {
  if (!thread || !trace || !content) return;
  const choice = { message: { role: "assistant", content }, finish_reason: "stop" };
  await memory.thread(thread, THREAD_OPTIONS).record({ choices: [choice] }, { trace });
}

async function storeHeld(
  memory: Memory,
  tab: number,
  { site, turn, carried }: NonNullable<TabState["held"]>,
): Promise<void> {
  const thread = await newThread(memory, site, turn.lateId ?? turn.chat.id);
  if (carried)
    await memory
      .thread(thread)
      .merge(carried)
      .catch(() => undefined);
  const latest = await storeMessage(memory, thread, turn);
  await update(tab, { held: undefined, latest });
  await storeAnswer(memory, latest, turn.answer);
}

/** Stores a turn that is still held when its page has gone. */
export async function release(tab: number): Promise<void> {
  if (!(await stateOf(tab)).held) return;
  await inOrder(tab, async (memory, { held }) => held && storeHeld(memory, tab, held));
}

/** Stores what is new in a turn. Resolves to whether it is held until its chat has an id. */
export function record(site: Site, tab: number, turn: Turn, paused: boolean): Promise<boolean> {
  return inOrder(tab, async (memory, { held, latest, carried }) => {
    if (held?.turn.key === turn.key) {
      held = { ...held, turn: paused ? { ...held.turn, lateId: turn.lateId } : turn };
    } else if (paused) {
      throw new Error("Kedge is paused");
    } else if (latest?.key === turn.key) {
      await storeAnswer(memory, latest, turn.answer);
      return false;
    } else if (turn.answer !== undefined || turn.lateId !== undefined) {
      // News of a turn that is over, such as the last words of a tab that has closed.
      return false;
    } else {
      if (held) await storeHeld(memory, tab, held);
      const thread = await threadOf(memory, site, turn.chat, (await stateOf(tab)).latest?.thread);
      if (thread || turn.replaces !== undefined) {
        latest = thread ? await storeMessage(memory, thread, turn) : { key: turn.key };
        await update(tab, { latest });
        await storeAnswer(memory, latest, turn.answer);
        return false;
      }
      held = { site, turn, carried };
      await update(tab, { carried: undefined });
    }
    const mayGetId = turn.lateId === undefined && !(site.chatId && turn.chat.id);
    await (mayGetId ? update(tab, { held }) : storeHeld(memory, tab, held));
    return mayGetId;
  });
}

/** Stores the messages that a page shows before the first recorded one, and resolves to their number. */
export function keepEarlier(site: Site, tab: number, chat: ChatView): Promise<number> {
  return inOrder(tab, async (memory, { latest }) => {
    const thread = (await threadOf(memory, site, chat, latest?.thread)) ?? (await newThread(memory, site, chat.id));
    const stored = await storedMessages(memory, thread);
    const asked = stored.filter(({ role }) => role === "user");
    const isStored = ({ role, content }: Spoken): boolean =>
      role === "user" && asked.some((known) => isAlike(known.content, content));
    const end = chat.messages.findIndex(isStored);
    const earlier = chat.messages.slice(0, end < 0 ? undefined : end).filter(({ content }) => content);
    if (earlier.length === 0) return 0;
    await memory
      .thread(thread)
      .add([...earlier.map((message) => ({ ...message, at: UNDATED })), ...stored], { whole: true });
    await update(tab, { latest: latest?.thread === thread ? latest : { key: "", thread } });
    return earlier.length;
  });
}
