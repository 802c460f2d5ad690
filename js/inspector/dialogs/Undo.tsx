// The button that undoes a turn or a change, once the user has confirmed.
import type { VNode } from "preact";
import { useInspector } from "../context.js";
import { Dialog } from "../Dialog.js";
import { clip, IconButton, Stored } from "../parts.js";

export function UndoButton({ trace, text, note, label }: Record<"trace" | "text" | "note" | "label", string>): VNode {
  const { memory, words, open, say } = useInspector();
  const undo = (): Promise<void> => memory.rollback(trace).then(() => say(words.undone));
  const dialog = (
    <Dialog title={words.undoTitle} action={words.undo} onSubmit={undo}>
      <Stored text={clip(text, 240)} look="quote" />
      <p class="muted">{note}</p>
    </Dialog>
  );
  return <IconButton icon="undo" label={label} subject={text} onClick={() => open(dialog)} />;
}
