// The list of threads, under the prompt to back up.
import type { ComponentChildren, VNode } from "preact";
import type { ThreadSummary } from "../../sdk/index.js";
import { backupIsDue, setMark } from "../backups.js";
import { useInspector, useVault } from "../context.js";
import { BackupDialog } from "../dialogs/Backup.js";
import { ImportButton } from "../dialogs/Import.js";
import { Button, Empty, Heading, List, Meta } from "../parts.js";
import { titleOf } from "../titles.js";

export function Threads(): VNode | null {
  const inspector = useInspector();
  const { words } = inspector;
  const found = useVault(async (memory) => {
    const threads = await memory.threads();
    const holdsSomething = threads.length > 0 || (await memory.facts()).length > 0 || (await memory.rules()).length > 0;
    return { threads, holdsSomething };
  });
  if (!found) return null;
  const { threads, holdsSomething } = found;
  return (
    <>
      {holdsSomething && backupIsDue(inspector) && <BackupPrompt />}
      <Heading title={words.views.threads} note={threads.length > 0 ? words.threadCount(threads.length) : ""} />
      <List
        rows={threads.map((thread) => (
          <ThreadRow key={thread.id} thread={thread} />
        ))}
      />
      {threads.length === 0 && (
        <Empty icon="threads" title={words.noThreads} note={words.noThreadsNote}>
          <ImportButton />
        </Empty>
      )}
    </>
  );
}

export function ThreadRow({ thread: { id, title, updatedAt, messageCount, scope } }: { thread: ThreadSummary }): VNode {
  const { words } = useInspector();
  const details = [words.ago(updatedAt), words.messageCount(messageCount), scope && words.inScope(scope)];
  return <OpenRow thread={id} text={titleOf(words, title)} details={details} />;
}

type OpenProps = { thread: string; message?: string; text: ComponentChildren; details: ComponentChildren[] };

/** A row that opens a thread, at a message if it has one. */
export function OpenRow({ thread, message, text, details }: OpenProps): VNode {
  const { place, go } = useInspector();
  const open = (): void => go({ view: "threads", thread, message, query: place.query });
  return (
    <li class="row opens">
      <div class="content">
        <button type="button" class={message ? "cover" : "cover strong"} dir="auto" onClick={open}>
          {text}
        </button>
        <Meta parts={details} />
      </div>
    </li>
  );
}

function BackupPrompt(): VNode {
  const inspector = useInspector();
  const { words, open, go, act } = inspector;
  const postpone = (): void => act(async () => setMark(inspector, "postponed", Date.now()));
  return (
    <div class="card prompt">
      <p class="strong">{words.oneDevice}</p>
      <p>{words.oneDeviceNote}</p>
      <div class="buttons">
        <Button label={words.backUp} look="primary" onClick={() => open(<BackupDialog />)} />
        <Button label={words.setUpSync} onClick={() => go({ view: "sync" })} />
        <Button label={words.notNow} look="quiet" onClick={postpone} />
      </div>
    </div>
  );
}
