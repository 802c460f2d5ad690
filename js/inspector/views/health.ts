// Plots of `memory.health()`: how well answers keep the rules.
import type { Health } from "../../sdk/index.js";
import type { Context } from "../context.js";
import { type Child, h, svg } from "../dom.js";
import { empty, heading, list, meta, row, section, stored, tag } from "../parts.js";
import type { Words } from "../words/index.js";

/** The adherence under which the SDK raises its alert. */
const TARGET = 0.95;
const MAX_POINTS = 40;
const PLOT_HEIGHT = 140;
const TONES = { kept: "good", broken: "bad", unchecked: "", untested: "" } as const;

interface Point {
  from: number;
  to: number;
  checked: number;
  kept: number;
}

export async function health({ memory, words }: Context): Promise<Child> {
  const { answers, adherence, turnsToFollow, recovery, decay, worst, rules } = await memory.health();
  const share = (value: number | null): string => (value === null ? "–" : words.percent(value));
  const figure = (label: string, value: string): HTMLElement =>
    h("div", { class: "card" }, h("dt", {}, label), h("dd", {}, value));
  const figures = [
    figure(words.adherence, share(adherence)),
    figure(words.answersChecked, words.number(answers)),
    figure(words.turnsToFollow, turnsToFollow === null ? "–" : words.number(turnsToFollow)),
    figure(words.recovery, share(recovery.rate)),
  ];
  const broken = worst.map((rule) =>
    row(rule.id, [
      stored(rule.text, "strong"),
      meta(words.keptOf(rule.kept, rule.checked), rule.reason),
      h("p", { class: "remedy" }, words.remedy(rule.cause, rule.explanation)),
    ]),
  );
  return [
    heading(words.views.health, words.healthNote),
    answers > 0 ? h("dl", { class: "figures" }, figures) : empty("health", words.noHealth, words.noHealthNote),
    section(words.byTurn, decay.length > 0 && curve(words, pooled(decay))),
    section(words.worst, list(broken)),
    section(words.byRule, list(rules.map((rule) => ruleBar(words, rule)))),
  ];
}

function ruleBar(words: Words, { id, text, status, checked, kept, adherence }: Health["rules"][number]): HTMLElement {
  const bar =
    adherence !== null &&
    svg("svg", { class: "bar", "aria-hidden": "true" }, svg("rect", { width: `${adherence * 100}%`, height: "100%" }));
  const counts = adherence !== null && meta(words.percent(adherence), words.keptOf(kept, checked));
  return row(id, [stored(text), bar, counts], tag(words.statuses[status], TONES[status]));
}

/** A long chat's turns are pooled, since one answer a point would be noise. */
function pooled(decay: Health["decay"]): Point[] {
  const size = Math.ceil(decay.length / MAX_POINTS);
  const points: Point[] = [];
  for (const [at, { turn, checked, kept }] of decay.entries()) {
    const last = at % size === 0 ? undefined : points.at(-1);
    if (last) Object.assign(last, { to: turn, checked: last.checked + checked, kept: last.kept + kept });
    else points.push({ from: turn, to: turn, checked, kept });
  }
  return points;
}

/** Widths are percentages and heights pixels, so the plot stretches and its text does not. */
function curve(words: Words, points: Point[]): HTMLElement {
  const [first, last] = [points[0]?.to ?? 1, points.at(-1)?.to ?? 1];
  const x = (turn: number): string => `${first === last ? 50 : ((turn - first) / (last - first)) * 100}%`;
  const y = (share: number): number => (1 - share) * PLOT_HEIGHT;
  const turns = ({ from, to }: Point): string => (from === to ? `${to}` : `${from}–${to}`);
  const level = (share: number, look: string): SVGElement =>
    svg("line", { class: look, x1: 0, x2: "100%", y1: y(share), y2: y(share) });

  const grid = [0, 0.5, 1].map((share) => [
    level(share, "grid"),
    svg("text", { x: -10, y: y(share) + 4, "text-anchor": "end" }, words.percent(share)),
  ]);
  const ticks = [...new Set([0, 1, 2, 3, 4].map((quarter) => Math.round(first + ((last - first) * quarter) / 4)))];
  const lines = points.map((point, at) => {
    const before = points[at - 1];
    return (
      before &&
      svg("line", {
        class: "curve",
        x1: x(before.to),
        y1: y(before.kept / before.checked),
        x2: x(point.to),
        y2: y(point.kept / point.checked),
      })
    );
  });
  const dots = points.map((point) => {
    const share = point.kept / point.checked;
    return svg(
      "circle",
      { class: share < TARGET ? "low" : "", cx: x(point.to), cy: y(share), r: 3.5 },
      svg("title", {}, `${turns(point)}: ${words.percent(share)}`),
    );
  });
  const labels = ticks.map((turn) => svg("text", { x: x(turn), y: PLOT_HEIGHT + 20, "text-anchor": "middle" }, turn));
  const cells = (point: Point): Child =>
    [turns(point), words.keptOf(point.kept, point.checked), words.percent(point.kept / point.checked)].map((text) =>
      h("td", {}, text),
    );
  const head = h(
    "tr",
    {},
    [words.turn, words.checksMade, words.adherence].map((text) => h("th", { scope: "col" }, text)),
  );
  return h(
    "div",
    { class: "card" },
    svg(
      "svg",
      { class: "plot", height: PLOT_HEIGHT + 24, role: "img", "aria-label": words.byTurn },
      grid,
      level(TARGET, "aim"),
      lines,
      dots,
      labels,
    ),
    h("p", { class: "muted" }, words.plotNote),
    h(
      "details",
      {},
      h("summary", {}, words.asTable),
      h(
        "table",
        {},
        h("thead", {}, head),
        h(
          "tbody",
          {},
          points.map((point) => h("tr", {}, cells(point))),
        ),
      ),
    ),
  );
}
