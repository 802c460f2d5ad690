// What a message is given, and the recording of what a site shows.
import type { Addition, Thread, ThreadOptions } from "kedge";
import { hashOf } from "../shared/hash.js";
import type { Draft, FromPage, Spoken } from "../shared/messages.js";
import type { Site } from "../shared/sites.js";
import { note, noted } from "./notes.js";
import { notify, stateOf, update } from "./tabs.js";
import { vault } from "./vault.js";

/** The site keeps the whole history itself, so nothing is ever cut. */
const OPTIONS: ThreadOptions = { format: "openai-chat", budget: Infinity };
const HEADER = /\[Kedge \w+ \w+\]/g;
const BLOCK = /\[Kedge \w+ \w+\]\n[^]*?\n\[\/Kedge\]/g;

const threadId = (site: Site, chat: string): string => `${site.id}:${chat}`;
const request = (messages: Spoken[]): { messages: Spoken[] } => ({ messages });

async function draftThread(site: Site, tab: number, { chat }: Draft): Promise<Thread> {
  const [memory, { carried }] = await Promise.all([vault(), stateOf(tab)]);
  if (chat) return memory.thread(threadId(site, chat), { ...OPTIONS, history: "stored" });
  // A chat with no id yet is drafted in a thread that stores nothing.
  const thread = memory.thread(`draft of ${carried ?? "a new chat"}`, { ...OPTIONS, private: true });
  if (carried) await thread.merge(carried).catch(() => update(tab, { carried: undefined }));
  return thread;
}

async function additions(
  site: Site,
  tab: number,
  draft: Draft,
  omit: string[],
): Promise<{ items: Addition[]; blocks: string }> {
  const thread = await draftThread(site, tab, draft);
  const prepared = await thread.prepare(request([{ role: "user", content: draft.text }]), { record: false, omit });
  const content = prepared.request.messages.at(-1)?.content ?? "";
  return { items: prepared.trace.added, blocks: (content.match(BLOCK) ?? []).join("\n\n") };
}

export async function preview(site: Site, tab: number, draft: Draft): Promise<void> {
  const { items } = await additions(site, tab, draft, []);
  await update(tab, { items });
  await notify(tab, { notice: "chip" });
}

/** The text to put after the user's own. */
export async function compose(site: Site, tab: number, draft: Draft): Promise<string> {
  const { removed } = await stateOf(tab);
  const { blocks } = await additions(site, tab, draft, removed);
  void update(tab, { items: [], removed: [], removedFromSent: removed }).then(() => notify(tab, { notice: "chip" }));
  void note("headers", blocks.match(HEADER) ?? []);
  return blocks;
}

/**
 * The vault knows its blocks by their tags, but a site that shows a message as Markdown can change a block
 * past recognition, or fold its end away. So the first header that this device has issued ends the user's words.
 */
function ownWords({ role, content }: Spoken, issued: ReadonlySet<string>): Spoken {
  const added = role === "user" ? [...content.matchAll(HEADER)].find(([header]) => issued.has(header)) : undefined;
  return { role, content: content.slice(0, added?.index).trim() };
}

function onRecord(messages: Spoken[], offRecord: ReadonlySet<string>): Spoken[] {
  let isOff = false;
  return messages.filter((message) => {
    if (message.role === "user") isOff = offRecord.size > 0 && offRecord.has(hashOf(messages[0], message));
    return !isOff;
  });
}

export async function record(
  site: Site,
  tab: number,
  { chat, messages, sent: place }: Parameters<FromPage["record"]>[0],
): Promise<void> {
  const [memory, headers, offRecord, state] = await Promise.all([
    vault(),
    noted("headers"),
    noted("offRecord"),
    stateOf(tab),
  ]);
  const [thread, kept] = [memory.thread(threadId(site, chat), OPTIONS), onRecord(messages, offRecord)];
  const history = kept.map((message) => ownWords(message, headers));
  const sent = kept.findIndex((message) => message === messages[place ?? -1]);
  if (sent >= 0) {
    if (state.carried && sent === 0) await thread.merge(state.carried).catch(() => undefined);
    // Only a message that the user was seen to send is a turn, and so can set a rule.
    await thread.prepare(request(history.slice(0, sent + 1)), { omit: state.removedFromSent ?? [] });
  }
  await thread.add(history, { whole: true });
  await update(tab, { thread: thread.id, carried: undefined });
}
