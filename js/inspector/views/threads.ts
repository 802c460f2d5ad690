// The list of threads, under the prompt to back up.
import type { ThreadSummary } from "../../sdk/index.js";
import { backupIsDue, setMark } from "../backups.js";
import type { Context } from "../context.js";
import { type Child, h } from "../dom.js";
import { button, empty, heading, meta, paged } from "../parts.js";
import { askExport, importButton } from "./transfer.js";

export async function threads(context: Context): Promise<Child> {
  const { memory, words } = context;
  const all = await memory.threads();
  const holdsSomething = all.length > 0 || (await memory.facts()).length > 0 || (await memory.rules()).length > 0;
  return [
    holdsSomething && backupIsDue(context) && backupPrompt(context),
    heading(words.views.threads, all.length > 0 ? words.threadCount(all.length) : ""),
    paged(context, all, (thread) => threadRow(context, thread)) ||
      empty("threads", words.noThreads, words.noThreadsNote, importButton(context)),
  ];
}

export function threadRow(context: Context, thread: ThreadSummary): HTMLElement {
  const { words } = context;
  const open = (): void => context.go({ view: "threads", thread: thread.id, query: context.place.query });
  const title = h(
    "button",
    { type: "button", class: "cover strong", dir: "auto", onclick: open },
    thread.title || thread.id,
  );
  const details = meta(
    words.ago(thread.updatedAt),
    words.messageCount(thread.messageCount),
    thread.scope && words.inScope(thread.scope),
  );
  return h("li", { class: "row opens", key: thread.id }, h("div", { class: "content" }, title, details));
}

function backupPrompt(context: Context): HTMLElement {
  const { words } = context;
  const postpone = (): void => {
    setMark(context, "postponed", Date.now());
    context.redraw();
  };
  const buttons = [
    button(words.backUp, () => askExport(context), "primary"),
    button(words.setUpSync, () => context.go({ view: "sync" })),
    button(words.notNow, postpone, "quiet"),
  ];
  return h(
    "div",
    { class: "card prompt", key: "backup" },
    h("p", { class: "strong" }, words.oneDevice),
    h("p", {}, words.oneDeviceNote),
    h("div", { class: "buttons" }, buttons),
  );
}
