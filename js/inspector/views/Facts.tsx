// Facts: the review list, those in force and those past, each with its source and history.
import type { VNode } from "preact";
import type { Fact } from "../../sdk/index.js";
import { useInspector, useVault } from "../context.js";
import { type Answers, Dialog } from "../Dialog.js";
import { ForgetButton } from "../dialogs/Forget.js";
import { Button, Checkbox, Empty, Field, Heading, IconButton, List, Meta, Row, Stored, Tag } from "../parts.js";
import { ThreadLink, type Titles, titlesOf } from "../titles.js";

export function Facts(): VNode | null {
  const { words, open } = useInspector();
  const found = useVault((memory) => Promise.all([memory.facts({ status: "all" }), memory.threads()]));
  if (!found) return null;
  const [facts, titles] = [found[0], titlesOf(words, found[1])];
  const rows = (...statuses: Fact["status"][]): VNode[] =>
    facts
      .filter(({ status }) => statuses.includes(status))
      .map((fact) => <FactRow key={fact.id} fact={fact} titles={titles} />)
      .reverse();
  const [review, active] = [rows("review"), rows("active")];
  const past = rows("uncertain", "replaced", "expired", "invalidated", "dismissed", "refused");
  return (
    <>
      <Heading title={words.views.facts} note={words.factsNote}>
        <Button label={words.addFact} look="primary" icon="add" onClick={() => open(<FactDialog />)} />
      </Heading>
      <List title={words.toReview(review.length)} note={words.reviewNote} rows={review} />
      <List title={words.remembered} rows={active} />
      {active.length === 0 && <Empty icon="facts" title={words.noFacts} note={words.noFactsNote} />}
      {past.length > 0 && (
        <details class="past">
          <summary>{words.pastFacts(past.length)}</summary>
          <List rows={past} />
        </details>
      )}
    </>
  );
}

export function FactRow({ fact, titles }: { fact: Fact; titles: Titles }): VNode {
  const { memory, words, open, act } = useInspector();
  const { id, key, value, status, thread, message, source, scope } = fact;
  const subject = `${key}: ${value}`;
  const link = thread && <ThreadLink label={words.saidIn} titles={titles} thread={thread} message={message} />;
  const origin = link || (source ? words.from(source) : words.origins[fact.origin]);
  const tags = [
    status !== "active" && status !== "review" && <Tag label={words.factStatuses[status]} />,
    fact.locked && <Tag label={words.locked} tone="accent" />,
    fact.expires && status === "active" && <Tag label={words.expires(words.time(fact.expires))} tone="warn" />,
  ];
  const showHistory = async (): Promise<void> => {
    const rows = (await memory.history(id)).reverse().map((old) => (
      <Row tools={<Tag label={words.factStatuses[old.status]} tone={old.status === "active" ? "good" : ""} />}>
        <Stored text={old.value} />
        <Meta parts={[old.thread ? words.saidIn(titles(old.thread)) : words.origins[old.origin], words.time(old.at)]} />
      </Row>
    ));
    open(
      <Dialog title={words.historyOf(key)}>
        <List rows={rows} />
      </Dialog>,
    );
  };
  const tools = [
    status === "active" && [
      <IconButton icon="activity" label={words.history} subject={subject} onClick={() => act(showHistory)} />,
      <IconButton icon="edit" label={words.edit} subject={subject} onClick={() => open(<FactDialog old={fact} />)} />,
    ],
    <ForgetButton id={id} text={subject} source={fact} note={message ? words.forgetTaughtNote : ""} />,
  ];
  return (
    <Row tools={tools}>
      <Stored text={key} look="key" />
      <Stored text={value} />
      <Meta
        parts={[origin, words.ago(fact.at), words.sure(words.percent(fact.confidence)), scope && words.inScope(scope)]}
      />
      {tags.some(Boolean) && <p class="tags">{tags}</p>}
      {status === "review" && (
        <div class="buttons">
          <Button label={words.promote} look="primary" onClick={() => act(() => memory.promote(id), words.promoted)} />
          <Button label={words.dismiss} onClick={() => act(() => memory.dismiss(id), words.factStatuses.dismissed)} />
        </div>
      )}
    </Row>
  );
}

function FactDialog({ old }: { old?: Fact }): VNode {
  const { memory, words, say } = useInspector();
  async function save(answers: Answers): Promise<VNode | void> {
    const [value, locked] = [answers.text("value").trim(), answers.has("locked")];
    if (!old) return add(answers.text("key").trim(), value, locked);
    if (value !== old.value || locked !== old.locked) await memory.editFact(old.id, { value, locked });
    say(words.saved);
  }

  async function add(key: string, value: string, locked: boolean): Promise<VNode | void> {
    const added = await memory.remember(key, value, { locked, add: true });
    const active = async (): Promise<Fact[]> =>
      (await memory.history(added.id)).filter(({ status }) => status === "active");
    const all = await active();
    if (all.length < 2) return say(words.saved);
    async function replace(): Promise<void> {
      const kept = await memory.remember(key, value, { locked });
      // Values of a list that chats taught, such as allergies, outlast `remember`.
      for (const { id } of await active()) if (id !== kept.id) await memory.dismiss(id);
      say(words.saved);
    }
    return (
      <Dialog title={words.keptBoth} action={words.keepOnlyNew} onSubmit={replace}>
        <Stored text={`${added.key}: ${words.listed(all.map((fact) => fact.value))}`} look="quote" />
        <p class="muted">{words.keptBothNote}</p>
      </Dialog>
    );
  }
  return (
    <Dialog title={old ? words.editFact : words.addFact} action={words.save} onSubmit={save}>
      {old && <Stored text={old.key} look="key" />}
      {!old && <Field label={words.factKey} name="key" placeholder={words.factKeyExample} />}
      <Field label={words.factValue}>
        <textarea name="value" required rows={2} placeholder={words.factValueExample} defaultValue={old?.value} />
      </Field>
      <Checkbox label={words.lock} name="locked" defaultChecked={old?.locked} />
    </Dialog>
  );
}
