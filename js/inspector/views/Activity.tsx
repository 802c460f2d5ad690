// The audit trail as a list of changes, each with its undo.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AuditEvent } from "../../sdk/index.js";
import { useInspector, useVault } from "../context.js";
import { UndoButton } from "../dialogs/Undo.js";
import { Checkbox, clip, Empty, Heading, List, Meta, Row, Stored, Tag } from "../parts.js";

/** Writes that `rollback` cannot take back. */
const FINAL = ["rollback", "import"];

export function Activity(): VNode | null {
  const { words } = useInspector();
  const [everything, setEverything] = useState(false);
  const found = useVault((memory) =>
    Promise.all([
      memory.audit(),
      memory.rules(),
      memory.facts({ status: "all" }),
      memory.statements({ status: "all" }),
    ]),
  );
  if (!found) return null;
  const [trail, rules, facts, statements] = found;
  const texts = new Map([
    ...[...rules, ...statements].map(({ id, text }) => [id, text] as const),
    ...facts.map(({ id, key, value }) => [id, `${key}: ${value}`] as const),
  ]);
  const undone = new Set(trail.filter(({ call }) => call === "rollback").flatMap(({ ids }) => ids));
  const isChange = ({ action, call }: AuditEvent): boolean =>
    action !== "read" && call in words.calls && call !== "messages";
  const rows = [...trail.entries()]
    .filter(([, event]) => everything || isChange(event))
    .map(([at, event]) => <EventRow key={`${event.trace} ${at}`} {...{ event, texts, undone, everything }} />);
  return (
    <>
      <Heading title={words.views.activity} note={words.activityNote} />
      <Checkbox label={words.showEverything} checked={everything} onChange={() => setEverything(!everything)} />
      <List key={everything} rows={rows.reverse()} />
      {rows.length === 0 && <Empty icon="activity" title={words.noActivity} note={words.noActivityNote} />}
    </>
  );
}

type RowProps = { event: AuditEvent; texts: Map<string, string>; undone: Set<string>; everything: boolean };

function EventRow({ event: { action, call, trace, ids, count, at }, texts, undone, everything }: RowProps): VNode {
  const { words } = useInspector();
  const title = action === "read" ? (words.reads[call] ?? words.otherRead) : (words.calls[call] ?? words.otherChange);
  const subjects = action === "read" ? "" : ids.flatMap((id) => texts.get(id) ?? []).join("\n");
  const undo = <UndoButton label={words.undo} trace={trace} text={subjects || title} note={words.undoChangeNote} />;
  return (
    <Row
      tools={action === "write" && (undone.has(trace) ? <Tag label={words.undone} /> : !FINAL.includes(call) && undo)}
    >
      <p class="strong">{title}</p>
      {subjects && <Stored text={clip(subjects, 240)} />}
      <Meta parts={[words.time(at), everything && words.itemCount(count)]} />
    </Row>
  );
}
