// Imports chats from other providers' exports, and Kedge's own backups.
import type { VNode } from "preact";
import type { Imported, ImportProgress } from "../../sdk/index.js";
import { useInspector } from "../context.js";
import { type Answers, Dialog } from "../Dialog.js";
import { Button, Field, List, Meta, Row, Stored } from "../parts.js";
import { codeOf } from "../words/index.js";

export function ImportButton(): VNode {
  const { words, open } = useInspector();
  return <Button label={words.importChats} onClick={() => open(<ImportDialog />)} />;
}

function ImportDialog(): VNode {
  const { memory, words } = useInspector();

  /** Imports `files` from the one at `first`, and stops to ask for the passphrase of one that has it. */
  async function importAll(files: File[], first: number, total: Imported, answers: Answers): Promise<VNode> {
    const options = { passphrase: answers.text("passphrase") || undefined, signal: answers.signal };
    for (const file of files.slice(first)) {
      const onProgress = ({ bytes, threads }: ImportProgress): void =>
        answers.progress([
          <progress value={bytes} max={file.size} aria-label={file.name} />,
          <Meta parts={[file.name, words.threadCount(total.threads + threads)]} />,
        ]);
      try {
        const { threads, messages, skipped } = await memory.import(file, { ...options, onProgress });
        total.threads += threads;
        total.messages += messages;
        total.skipped = total.skipped.concat(skipped);
      } catch (error) {
        // Claude's export comes as several archives, and some hold no chats.
        if (codeOf(error) === "unsupported_import" && files.length > 1) {
          total.skipped.push({ title: file.name, reason: words.error(error) });
          continue;
        }
        if (codeOf(error) !== "key_required") throw error;
        const resume = (next: Answers): Promise<VNode> => importAll(files, files.indexOf(file), total, next);
        return (
          <Dialog title={words.importChats} action={words.import} onSubmit={resume}>
            <Stored text={file.name} look="quote" />
            <Field label={words.filePassphrase} name="passphrase" type="password" />
          </Dialog>
        );
      }
    }
    const skips = total.skipped.map(({ title, reason }) => (
      <Row>
        <Stored text={title} />
        <Meta parts={[reason]} />
      </Row>
    ));
    return (
      <Dialog title={words.imported}>
        <p>{total.messages > 0 ? words.importedCounts(total.threads, total.messages) : words.nothingNew}</p>
        <List title={words.skipped(skips.length)} rows={skips} />
      </Dialog>
    );
  }

  const start = (answers: Answers): Promise<VNode> =>
    importAll(answers.files("files"), 0, { threads: 0, messages: 0, skipped: [] }, answers);
  return (
    <Dialog title={words.importChats} action={words.import} onSubmit={start}>
      <p class="muted">{words.importHelp}</p>
      <Field label={words.files} name="files" type="file" multiple />
    </Dialog>
  );
}
