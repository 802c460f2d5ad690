// A modal dialog, open for as long as it is rendered. Every form and confirmation is one.
import type { ComponentChildren, TargetedSubmitEvent, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useInspector } from "./context.js";
import { Button } from "./parts.js";

export interface Answers {
  text(name: string): string;
  has(name: string): boolean;
  files(name: string): File[];
  /** Aborted when the dialog is closed. */
  signal: AbortSignal;
  /** Shows how the work is going. */
  progress(content: ComponentChildren): void;
}

interface Props {
  title: string;
  /** The main button's label. Without one, the dialog only informs. */
  action?: string;
  danger?: boolean;
  /** If it fails, the dialog stays open and says why. It may resolve to the dialog that follows. */
  onSubmit?(answers: Answers): Promise<VNode | void>;
  children: ComponentChildren;
}

export function Dialog({ title, action, danger, onSubmit, children }: Props): VNode {
  const { words, open, refresh } = useInspector();
  const [dialog, [closing]] = [useRef<HTMLDialogElement>(null), useState(() => new AbortController())];
  const [work, setWork] = useState<{ busy?: true; progress?: ComponentChildren; problem?: string }>({});
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it, and not just removing it, gives the focus back.
    closing.signal.addEventListener("abort", () => element?.close());
    return () => closing.abort();
  }, []);

  function close(next?: VNode | void): void {
    if (!closing.signal.aborted) open(next ?? undefined);
    refresh();
  }

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (work.busy) return;
    const data = new FormData(event.currentTarget);
    const answers: Answers = {
      text: (name) => String(data.get(name) ?? ""),
      has: (name) => data.has(name),
      files: (name) => data.getAll(name) as File[],
      signal: closing.signal,
      progress: (progress) => setWork({ busy: true, progress }),
    };
    setWork({ busy: true });
    await onSubmit?.(answers).then(close, (error: unknown) => setWork({ problem: words.error(error) }));
  }

  return (
    <dialog ref={dialog} aria-labelledby="dialog-title" onClose={() => closing.signal.aborted || close()}>
      <form aria-busy={work.busy} onSubmit={submit}>
        <h2 id="dialog-title">{title}</h2>
        {children}
        {work.progress && <div>{work.progress}</div>}
        <p class="problem" role="alert">
          {work.problem}
        </p>
        <div class="buttons end">
          <Button label={action ? words.cancel : words.close} onClick={() => close()} />
          {action && <button class={`button ${danger ? "danger" : "primary"}`}>{action}</button>}
        </div>
      </form>
    </dialog>
  );
}
