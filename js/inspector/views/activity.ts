// The audit trail as a list of changes, each with its undo.
import type { AuditEvent } from "../../sdk/index.js";
import type { Context } from "../context.js";
import { type Child, h } from "../dom.js";
import { checkbox, clip, confirmUndo, empty, heading, iconButton, meta, paged, row, stored, tag } from "../parts.js";

/** Writes that `rollback` cannot take back. */
const FINAL = ["rollback", "import"];

export async function activity(context: Context): Promise<Child> {
  const { memory, words, place } = context;
  const trail = await memory.audit();
  const [rules, facts] = await Promise.all([memory.rules(), memory.facts({ status: "all" })]);
  const texts = new Map([
    ...rules.map(({ id, text }) => [id, text] as const),
    ...facts.map(({ id, key, value }) => [id, `${key}: ${value}`] as const),
  ]);
  const undone = new Set(trail.filter(({ call }) => call === "rollback").flatMap(({ ids }) => ids));
  const isChange = ({ action, call }: AuditEvent): boolean =>
    action !== "read" && words.isNamed(call) && call !== "messages";

  const eventRow = ([at, { action, call, trace, ids, count, at: when }]: [number, AuditEvent]): HTMLElement => {
    const title = action === "read" ? words.read(call) : words.call(call);
    const subjects = action === "read" ? "" : ids.flatMap((id) => texts.get(id) ?? []).join("\n");
    const canUndo = action === "write" && !FINAL.includes(call) && !undone.has(trace);
    const undo = (): void => confirmUndo(context, trace, subjects || title, words.undoChangeNote);
    return row(
      `${trace} ${at}`,
      [
        h("p", { class: "strong" }, title),
        subjects && stored(clip(subjects, 240)),
        meta(words.time(when), place.everything && words.itemCount(count)),
      ],
      canUndo && iconButton("undo", words.undo, subjects || title, undo),
      action === "write" && undone.has(trace) && tag(words.undone),
    );
  };
  const events = [...trail.entries()].filter(([, event]) => place.everything || isChange(event)).reverse();
  const toggle = (): void => context.redraw({ everything: !place.everything, pages: 1 });
  return [
    heading(words.views.activity, words.activityNote),
    checkbox("everything", words.showEverything, { checked: place.everything, onchange: toggle }),
    paged(context, events, eventRow) || empty("activity", words.noActivity, words.noActivityNote),
  ];
}
