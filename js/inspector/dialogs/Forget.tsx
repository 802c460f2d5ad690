// The button that forgets a message, fact, rule or thread, once the user has confirmed.
import type { VNode } from "preact";
import { useInspector } from "../context.js";
import { Dialog } from "../Dialog.js";
import { clip, IconButton, Stored } from "../parts.js";

type Props = { id: string; text: string; note: string; label?: string; onDone?(): void };

export function ForgetButton({ id, text, note, label, onDone }: Props): VNode {
  const { memory, words, open, say } = useInspector();
  const forget = (): Promise<void> =>
    memory
      .forget(id)
      .then(() => say(words.forgotten))
      .then(onDone);
  const dialog = (
    <Dialog title={words.forgetTitle} action={words.forget} danger onSubmit={forget}>
      <Stored text={clip(text, 240)} look="quote" />
      <p class="muted">{words.sentences(note, words.forgetFinal)}</p>
    </Dialog>
  );
  return <IconButton icon="forget" label={label ?? words.forget} subject={text} onClick={() => open(dialog)} />;
}
