// One thread: its messages, and what each turn was given and why.
import type { Snapshot, ThreadEntry } from "../../sdk/index.js";
import type { Context } from "../context.js";
import { type Child, h } from "../dom.js";
import {
  button,
  clip,
  confirmForget,
  confirmUndo,
  empty,
  iconButton,
  link,
  meta,
  more,
  shownCount,
  stored,
  tag,
  titlesOf,
} from "../parts.js";
import type { Words } from "../words/index.js";

const LONG_MESSAGE = 700;

export async function thread(context: Context): Promise<Child> {
  const { memory, words, place } = context;
  const leave = (): void => context.go({ view: "threads", query: place.query });
  const back = button(place.query ? words.backToResults : words.allThreads, leave, "quiet back", "back");
  const threads = await memory.threads();
  const summary = threads.find(({ id }) => id === place.thread);
  if (!summary) return [back, empty("threads", words.threadGone, words.threadGoneNote)];

  const { id, scope, mergedFrom } = summary;
  const [title, entries] = [summary.title || id, await memory.thread(id, { scope }).entries()];
  // The newest messages are shown, or those from the one asked for.
  const [count, asked] = [shownCount(context), entries.findIndex((entry) => entry.id === place.message)];
  const end = asked < 0 ? entries.length : Math.min(entries.length, asked + count / 2);
  const start = Math.max(0, end - count);
  const action = context.attribute("thread-action");
  const forget = iconButton("forget", words.forgetThread, title, () =>
    confirmForget(context, id, title, words.forgetThreadNote, leave),
  );
  const earlier =
    mergedFrom &&
    link(words.continues(clip(titlesOf(threads)(mergedFrom), 36)), () =>
      context.go({ view: "threads", thread: mergedFrom }),
    );
  return [
    back,
    h(
      "div",
      { class: "heading" },
      h("h2", { dir: "auto" }, title),
      forget,
      meta(words.ago(summary.updatedAt), words.messageCount(entries.length), scope && words.inScope(scope), earlier),
    ),
    action &&
      h(
        "div",
        { class: "buttons" },
        button(action, () => context.emit("kedge-thread", { thread: id })),
      ),
    snapshot(words, summary.snapshot),
    more(context, start),
    h(
      "ol",
      { class: "messages" },
      entries.slice(start, end).map((entry) => message(context, entry)),
    ),
    end < entries.length && h("div", { key: "later" }, more(context, entries.length - end)),
  ];
}

function snapshot(words: Words, { role, document, constraints, lastInstruction }: Snapshot): Child {
  const parts = Object.entries({ role, document, constraints: constraints.join("\n"), lastInstruction }) as [
    keyof Snapshot,
    string | undefined,
  ][];
  const terms = parts.flatMap(([name, text]) =>
    text ? [h("dt", {}, words.snapshotParts[name]), h("dd", {}, stored(text))] : [],
  );
  return terms.length > 0 && h("details", { class: "card" }, h("summary", {}, words.snapshot), h("dl", {}, terms));
}

function message(context: Context, { id, role, text, at, attachments, turn }: ThreadEntry): HTMLElement {
  const { words } = context;
  const readAll = (): void =>
    context.ask({ title: words.roles[role], body: h("p", { class: "stored", dir: "auto", tabindex: 0 }, text) });
  const undo =
    turn &&
    !turn.rolledBack &&
    iconButton("undo", words.undoTurn, text, () => confirmUndo(context, turn.trace, text, words.undoTurnNote));
  const forget = iconButton("forget", words.forget, text, () =>
    confirmForget(context, id, text, words.forgetMessageNote),
  );
  const marks = turn && [
    turn.cut && tag(words.cut, "warn"),
    turn.topicShift && tag(words.newTopic),
    turn.rolledBack && tag(words.undone),
  ];
  return h(
    "li",
    { key: id, class: `message ${role}${id === context.place.message ? " target" : ""}`, tabindex: -1 },
    h(
      "div",
      { class: "byline" },
      h("span", { class: "strong" }, words.roles[role]),
      h("span", { class: "muted" }, words.time(at)),
      marks,
      h("div", { class: "tools" }, undo, forget),
    ),
    stored(clip(text, LONG_MESSAGE)),
    text.length > LONG_MESSAGE && link(words.readAll, readAll),
    attachments.length > 0 && meta(...attachments.map((name) => tag(name))),
    turn && given(words, turn),
  );
}

function given(words: Words, { added, leftOut }: NonNullable<ThreadEntry["turn"]>): Child {
  if (added.length + leftOut.length === 0) return h("p", { class: "given muted" }, words.givenNothing);
  const counts = new Map<(typeof added)[number]["kind"], number>();
  for (const { kind } of added) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const summary =
    added.length > 0 ? words.given([...counts].map(([kind, count]) => words.counted[kind](count))) : words.givenNothing;
  const items = [
    added.map(({ kind, text, why }) =>
      h("li", {}, stored(text), meta(tag(words.kinds[kind], "accent"), words.why(why))),
    ),
    leftOut.map(({ kind, why }) => h("li", {}, meta(tag(words.leftOut(words.kinds[kind]), "warn"), words.why(why)))),
  ];
  return h("details", { class: "given" }, h("summary", {}, summary), h("ul", {}, items));
}
