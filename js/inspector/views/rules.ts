// The rules in force: where each came from, how it is checked, and the form that pins or edits one.
import type { Check, Rule, ThreadSummary } from "../../sdk/index.js";
import type { Context } from "../context.js";
import type { Answers } from "../dialog.js";
import { type Child, h } from "../dom.js";
import {
  button,
  clip,
  confirmForget,
  empty,
  field,
  heading,
  iconButton,
  input,
  link,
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
import type { Words } from "../words/index.js";

const WITH_VALUE = ["forbid", "require", "maxWords", "endsWith"] as const;
const FORMATS = ["json", "table", "bullets", "numbered"] as const;
const THREAD_CHOICES = 30;

export async function rules(context: Context): Promise<Child> {
  const { memory, words } = context;
  const [all, threads] = await Promise.all([memory.rules(), memory.threads()]);
  const titles = titlesOf(threads);
  const group = (title: string, items: Rule[]): Child =>
    section(
      title,
      paged(context, items, (rule) => ruleRow(context, titles, rule)),
    );
  return [
    heading(
      words.views.rules,
      words.rulesNote,
      button(words.addRule, () => askRule(context, threads), "primary", "add"),
    ),
    all.length === 0 && empty("rules", words.noRules, words.noRulesNote),
    group(
      words.everyThread,
      all.filter(({ thread }) => !thread),
    ),
    group(
      words.oneThread,
      all.filter(({ thread }) => thread),
    ),
  ];
}

function describe(words: Words, { forbid, require, maxWords, endsWith, pattern, format }: Check): string[] {
  const said = words.checks;
  const parts = [
    forbid?.length && said.forbid(forbid),
    require?.length && said.require(require),
    maxWords && said.maxWords(maxWords),
  ];
  return [
    ...parts,
    endsWith && said.endsWith(endsWith),
    pattern && said.pattern,
    format && words.checkKinds[format],
  ].filter((part): part is string => Boolean(part));
}

export function ruleRow(context: Context, titles: Titles, rule: Rule): HTMLElement {
  const { words } = context;
  const { id, text, thread, source, scope } = rule;
  const pinned = thread
    ? link(words.pinnedIn(clip(titles(thread), 36)), () => context.go({ view: "threads", thread }))
    : words.pinned;
  const checks = rule.check
    ? describe(words, rule.check).map((check) => tag(check, "accent"))
    : tag(words.statuses.unchecked);
  return row(
    id,
    [
      stored(text),
      meta(
        source?.thread ? sourceLink(context, titles, source.thread, source.message) : pinned,
        words.ago(rule.at),
        scope && words.inScope(scope),
      ),
      h("p", { class: "tags" }, checks),
    ],
    iconButton("edit", words.edit, text, () => askRule(context, [], rule)),
    iconButton("forget", words.forget, text, () =>
      confirmForget(context, id, text, source ? words.forgetTaughtNote : ""),
    ),
  );
}

function checkFrom(answers: Answers, old: Rule | undefined): Check | undefined {
  const [kind, value] = [answers.text("check"), answers.text("value").trim()];
  if (kind === "keep") return old?.check;
  if (kind === "maxWords") return { maxWords: Number(value) };
  if (kind === "endsWith") return { endsWith: value };
  if (kind === "forbid" || kind === "require")
    return {
      [kind]: value
        .split(/[,，、]/)
        .map((word) => word.trim())
        .filter(Boolean),
    };
  const format = FORMATS.find((name) => name === kind);
  return format && { format };
}

function checkFields(words: Words, old: Rule | undefined): Child {
  const value = h("div", { hidden: true });
  const onchange = (): void => {
    const kind = WITH_VALUE.find((name) => name === choice.value);
    value.hidden = !kind;
    value.replaceChildren(
      kind ? field(words.checkValues[kind], input("value", kind === "maxWords" ? { type: "number", min: 1 } : {})) : "",
    );
  };
  // A check that was read from the old wording must not outlive it.
  const keep =
    old?.check && !old.evident && h("option", { value: "keep" }, words.keepCheck(describe(words, old.check)));
  const kinds = (["evident", ...WITH_VALUE, ...FORMATS] as const).map((kind) =>
    h("option", { value: kind }, words.checkKinds[kind]),
  );
  const choice = h("select", { name: "check", onchange }, keep, kinds);
  return [field(words.checkAnswers, choice), value];
}

/** A rule has no edit of its own: the new one is pinned, and then the old one is forgotten. */
function askRule(context: Context, threads: ThreadSummary[], old?: Rule): void {
  const { memory, words } = context;
  const choices = threads
    .slice(0, THREAD_CHOICES)
    .map(({ id, title }) => h("option", { value: id }, clip(title || id, 48)));
  context.ask({
    title: old ? words.editRule : words.addRule,
    body: [
      field(
        words.rule,
        h(
          "textarea",
          { name: "text", required: true, rows: 3, maxlength: 2000, placeholder: words.ruleExample },
          old?.text,
        ),
      ),
      choices.length > 0 &&
        field(words.appliesTo, h("select", { name: "thread" }, h("option", { value: "" }, words.everyThread), choices)),
      checkFields(words, old),
      old?.source && h("p", { class: "muted" }, words.editTaughtNote),
    ],
    action: words.save,
    async submit(answers) {
      const [text, check] = [answers.text("text").trim(), checkFrom(answers, old)];
      if (text === old?.text && (answers.text("check") === "keep" || (!check && (old.evident || !old.check)))) return;
      const thread = old?.thread ?? answers.text("thread");
      const scope = old ? old.scope : threads.find(({ id }) => id === thread)?.scope;
      const pinned = await (thread
        ? memory.thread(thread, { scope }).pin(text, { check })
        : memory.pin(text, { check, scope }));
      if (old && old.id !== pinned.id) await memory.forget(old.id);
      context.say(pinned.warning ? words.vague(pinned.warning) : words.saved);
    },
  });
}
