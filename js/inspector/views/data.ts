// The vault as a whole: backup, import, the recovery code, and deleting everything.
import { markedAt, setMark } from "../backups.js";
import type { Context } from "../context.js";
import { type Child, h } from "../dom.js";
import { button, checkbox, copyable, heading, meta } from "../parts.js";
import { askExport, importButton } from "./transfer.js";

export async function data(context: Context): Promise<Child> {
  const { memory, words } = context;
  // Firefox leaves the question open until the user answers its prompt.
  const persistent = await Promise.race([memory.persistent, Promise.resolve(false)]);
  const exported = markedAt(context, "exported");
  const card = (title: string, note: string, action: HTMLElement, small?: Child): HTMLElement =>
    h(
      "div",
      { class: "card setting", key: title },
      h("div", {}, h("h3", {}, title), h("p", { class: "muted" }, note), small),
      action,
    );
  const showCode = async (): Promise<void> => {
    const code = await memory.recoveryCode();
    context.ask({
      title: words.recoveryCode,
      body: [h("p", { class: "muted" }, words.recoveryWarning), copyable(context, words.recoveryCode, code)],
    });
  };
  return [
    heading(words.views.data, persistent ? words.persistent : words.evictable),
    card(
      words.backup,
      words.backupNote,
      button(words.backUp, () => askExport(context), "primary"),
      meta(exported ? words.lastBackup(words.ago(new Date(exported))) : words.noBackup),
    ),
    card(words.import, words.importNote, importButton(context)),
    card(
      words.recoveryCode,
      words.recoveryNote,
      button(words.showCode, () => context.act(showCode)),
    ),
    card(
      words.deleteAll,
      words.deleteAllNote,
      button(words.deleteAll, () => askDelete(context), "destructive"),
    ),
  ];
}

function askDelete(context: Context): void {
  const { memory, words } = context;
  const isSynced = memory.account.status.state !== "off";
  context.ask({
    title: words.deleteAllTitle,
    body: [
      h("p", { class: "muted" }, words.deleteAllNote),
      isSynced && checkbox("account", words.deleteAccount),
      checkbox("sure", words.deleteSure, { required: true }),
    ],
    action: words.deleteAll,
    danger: true,
    async submit(answers) {
      if (answers.has("account")) await memory.account.delete();
      await memory.clear();
      setMark(context, "exported", 0);
      setMark(context, "postponed", 0);
      context.say(words.deleted);
      context.emit("kedge-clear", null);
    },
  });
}
