// The button that forgets a message, statement, fact, rule or thread, once the user has seen what goes with it.
import type { VNode } from "preact";
import type { Memory } from "../../sdk/index.js";
import { useInspector, useVault } from "../context.js";
import { Dialog } from "../Dialog.js";
import { clip, IconButton, List, Row, Stored } from "../parts.js";

const QUOTE = 240;

interface Props {
  id: string;
  text: string;
  note: string;
  label?: string;
  /** Where a statement, fact or rule was said. */
  source?: { thread?: string; message?: string };
  onDone?(): void;
}

/** The statements, facts and rules that came from the message or thread with this id. */
async function taughtBy(memory: Memory, id: string): Promise<string[]> {
  const all = { status: "all" } as const;
  const [statements, facts, rules] = await Promise.all([memory.statements(all), memory.facts(all), memory.rules()]);
  const texts = [
    ...statements.filter(({ message, thread }) => [message, thread].includes(id)).map(({ text }) => text),
    ...facts
      .filter(({ message, thread }) => [message, thread].includes(id))
      .map(({ key, value }) => `${key}: ${value}`),
    ...rules
      .filter(({ source, thread }) => [source?.message, source?.thread, thread].includes(id))
      .map(({ text }) => text),
  ];
  return [...new Set(texts)];
}

async function sourceText(memory: Memory, { thread, message }: Props["source"] = {}): Promise<string[]> {
  const found = message && (await memory.threads()).find(({ id }) => id === thread);
  const entries = found ? await memory.thread(found.id, { scope: found.scope }).entries() : [];
  return entries.filter(({ id }) => id === message).map(({ text }) => text);
}

export function ForgetButton(props: Props): VNode {
  const { words, open } = useInspector();
  const ask = (): void => open(<ForgetDialog {...props} />);
  return <IconButton icon="forget" label={props.label ?? words.forget} subject={props.text} onClick={ask} />;
}

function ForgetDialog({ id, text, note, source, onDone }: Props): VNode {
  const { memory, words, say } = useInspector();
  // Something that cannot be read must still be forgettable.
  const read = (): Promise<string[][]> =>
    Promise.all([taughtBy(memory, id), sourceText(memory, source)]).catch(() => []);
  const [taught = [], said = []] = useVault(read, { background: true }) ?? [];
  const row = (text: string): VNode => (
    <Row>
      <Stored text={clip(text, QUOTE)} />
    </Row>
  );
  async function forget(): Promise<void> {
    await memory.forget(id);
    say(words.forgotten);
    onDone?.();
  }
  return (
    <Dialog title={words.forgetTitle} action={words.forget} danger onSubmit={forget}>
      <Stored text={clip(text, QUOTE)} look="quote" />
      <p class="muted">{words.sentences(note, words.forgetFinal)}</p>
      <List title={words.alsoForgotten} rows={taught.map(row)} />
      <List title={words.sentenceFrom} rows={said.map(row)} />
    </Dialog>
  );
}
