// Facts: the review list, those in force and those past, each with its source and history.
import type { Fact } from "../../sdk/index.js";
import type { Context } from "../context.js";
import { type Child, h } from "../dom.js";
import {
  button,
  checkbox,
  confirmForget,
  empty,
  field,
  heading,
  iconButton,
  input,
  list,
  meta,
  paged,
  row,
  section,
  sourceLink,
  stored,
  tag,
  type Titles,
  titlesOf,
} from "../parts.js";

export async function facts(context: Context): Promise<Child> {
  const { memory, words } = context;
  const [all, threads] = await Promise.all([memory.facts({ status: "all" }), memory.threads()]);
  const titles = titlesOf(threads);
  const having = (...statuses: Fact["status"][]): Fact[] =>
    all.filter(({ status }) => statuses.includes(status)).reverse();
  const [review, active, past] = [
    having("review"),
    having("active"),
    having("replaced", "expired", "invalidated", "dismissed", "refused"),
  ];
  const rows = (items: Fact[]): Child => paged(context, items, (fact) => factRow(context, titles, fact));
  return [
    heading(
      words.views.facts,
      words.factsNote,
      button(words.addFact, () => askFact(context), "primary", "add"),
    ),
    review.length > 0 &&
      section(words.toReview(review.length), [h("p", { class: "muted" }, words.reviewNote), rows(review)]),
    section(words.remembered, rows(active)) || empty("facts", words.noFacts, words.noFactsNote),
    past.length > 0 && h("details", { class: "past" }, h("summary", {}, words.pastFacts(past.length)), rows(past)),
  ];
}

function provenance(context: Context, titles: Titles, fact: Fact): HTMLElement {
  const { words } = context;
  const origin = fact.thread
    ? sourceLink(context, titles, fact.thread, fact.message)
    : fact.source
      ? words.from(fact.source)
      : words.origins[fact.origin];
  return meta(
    origin,
    words.ago(fact.at),
    words.sure(words.percent(fact.confidence)),
    fact.scope && words.inScope(fact.scope),
  );
}

export function factRow(context: Context, titles: Titles, fact: Fact): HTMLElement {
  const { memory, words } = context;
  const { id, key, value, status } = fact;
  const subject = `${key}: ${value}`;
  const tags = [
    status !== "active" && status !== "review" && tag(words.factStatuses[status]),
    fact.locked && tag(words.locked, "accent"),
    fact.expires && status === "active" && tag(words.expires(words.time(fact.expires)), "warn"),
  ].filter(Boolean);
  const verdicts = status === "review" && [
    button(words.promote, () => context.act(() => memory.promote(id), words.promoted), "primary"),
    button(words.dismiss, () => context.act(() => memory.dismiss(id), words.factStatuses.dismissed)),
  ];
  return row(
    id,
    [
      stored(key, "key"),
      stored(value),
      provenance(context, titles, fact),
      tags.length > 0 && h("p", { class: "tags" }, tags),
      verdicts && h("div", { class: "buttons" }, verdicts),
    ],
    status === "active" && [
      iconButton("activity", words.history, subject, () => context.act(() => showHistory(context, titles, fact))),
      iconButton("edit", words.edit, subject, () => askFact(context, fact)),
    ],
    iconButton("forget", words.forget, subject, () =>
      confirmForget(context, id, subject, fact.message ? words.forgetTaughtNote : ""),
    ),
  );
}

async function showHistory(context: Context, titles: Titles, { id, key }: Fact): Promise<void> {
  const { memory, words } = context;
  const entry = (fact: Fact): HTMLElement => {
    const status = tag(words.factStatuses[fact.status], fact.status === "active" ? "good" : "");
    return row(
      fact.id,
      [
        stored(fact.value),
        meta(fact.thread ? words.saidIn(titles(fact.thread)) : words.origins[fact.origin], words.time(fact.at)),
      ],
      status,
    );
  };
  context.ask({ title: words.historyOf(key), body: list((await memory.history(id)).reverse().map(entry)) });
}

function askFact(context: Context, old?: Fact): void {
  const { memory, words } = context;
  context.ask({
    title: old ? words.editFact : words.addFact,
    body: [
      old ? stored(old.key, "key") : field(words.factKey, input("key", { placeholder: words.factKeyExample })),
      field(
        words.factValue,
        h("textarea", { name: "value", required: true, rows: 2, placeholder: words.factValueExample }, old?.value),
      ),
      checkbox("locked", words.lock, { checked: old?.locked }),
    ],
    action: words.save,
    async submit(answers) {
      const [value, locked] = [answers.text("value").trim(), answers.has("locked")];
      if (!old) await memory.remember(answers.text("key").trim(), value, { locked });
      else if (value !== old.value || locked !== old.locked) await memory.editFact(old.id, { value, locked });
      context.say(words.saved);
    },
  });
}
