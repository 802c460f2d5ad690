// Export to a file, and import from one.
import type { Imported } from "../../sdk/index.js";
import { setMark } from "../backups.js";
import type { Context } from "../context.js";
import type { Answers, Question } from "../dialog.js";
import { h } from "../dom.js";
import { button, checkbox, field, input, list, meta, row, section, stored } from "../parts.js";
import { codeOf } from "../words/index.js";

const SKIPS_SHOWN = 20;
/** Time for the browser to start reading a download before its URL is withdrawn. */
const DOWNLOAD_MS = 60_000;

function download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

export function askExport(context: Context): void {
  const { memory, words } = context;
  const secret = (name: string): HTMLInputElement =>
    input(name, { type: "password", minlength: 8, autocomplete: "new-password" });
  const secrets = h(
    "fieldset",
    {},
    field(words.passphrase, secret("passphrase"), words.exportPassphraseNote),
    field(words.passphraseAgain, secret("again")),
  );
  context.ask({
    title: words.backUp,
    body: [secrets, checkbox("plain", words.plaintext, { onchange: () => (secrets.disabled = !secrets.disabled) })],
    action: words.download,
    async submit(answers) {
      const [plain, passphrase] = [answers.has("plain"), answers.text("passphrase")];
      if (passphrase !== answers.text("again")) throw new Error(words.passphrasesDiffer);
      const bytes = await memory.export(plain ? { plaintext: true } : { passphrase });
      download(`kedge-${new Date().toISOString().slice(0, 10)}.${plain ? "json" : "kedge"}`, bytes);
      setMark(context, "exported", Date.now());
      context.say(words.exported);
    },
  });
}

export function importButton(context: Context): HTMLElement {
  return button(context.words.importChats, () => askImport(context));
}

function askImport(context: Context): void {
  const { memory, words } = context;
  const picker = input("files", { type: "file", multiple: true });
  const total: Imported = { threads: 0, messages: 0, skipped: [] };

  /** Imports `files` in turn, and stops to ask for the passphrase of one that has it. */
  async function importAll(files: File[], answers: Answers): Promise<Question> {
    const passphrase = answers.text("passphrase") || undefined;
    for (const [at, file] of files.entries()) {
      const onProgress = ({ bytes, threads }: { bytes: number; threads: number }): void =>
        answers.progress(
          h("progress", { value: bytes, max: file.size, "aria-label": file.name }),
          meta(file.name, words.threadCount(total.threads + threads)),
        );
      try {
        const { threads, messages, skipped } = await memory.import(file, {
          passphrase,
          onProgress,
          signal: answers.signal,
        });
        Object.assign(total, {
          threads: total.threads + threads,
          messages: total.messages + messages,
          skipped: total.skipped.concat(skipped),
        });
      } catch (error) {
        // Claude's export comes as several archives, and some hold no chats.
        if (codeOf(error) === "unsupported_import" && (picker.files?.length ?? 0) > 1) {
          total.skipped.push({ title: file.name, reason: words.error(error) });
          continue;
        }
        if (codeOf(error) !== "key_required") throw error;
        const body = [
          stored(file.name, "quote"),
          field(words.filePassphrase, input("passphrase", { type: "password" })),
        ];
        return {
          title: words.importChats,
          body,
          action: words.import,
          submit: (next) => importAll(files.slice(at), next),
        };
      }
    }
    const skips = total.skipped
      .slice(0, SKIPS_SHOWN)
      .map(({ title, reason }) => row(title, [stored(title), meta(reason)]));
    const summary = total.messages > 0 ? words.importedCounts(total.threads, total.messages) : words.nothingNew;
    return {
      title: words.imported,
      body: [h("p", {}, summary), section(words.skipped(total.skipped.length), list(skips))],
    };
  }

  context.ask({
    title: words.importChats,
    body: [h("p", { class: "muted" }, words.importHelp), field(words.files, picker)],
    action: words.import,
    submit: (answers) => importAll([...(picker.files ?? [])], answers),
  });
}
