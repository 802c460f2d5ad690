// `kedge/metrics`: counters in Prometheus's text format. Label values come from fixed lists, never from content.
import type { Memory } from "./memory.js";

const BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, Infinity];
const DURATION = "prepare_duration_seconds";
const HELP = {
  [DURATION]: "Time to prepare a request.",
  phase_seconds_total: "Time spent preparing requests, by phase.",
  request_tokens_total: "Tokens of prepared requests.",
  cuts_total: "Requests that cut the window.",
  over_budget_total: "Requests that went out over budget.",
  additions_total: "Rules, facts and passages added to requests.",
  rule_checks_total: "Rules in force on answers, by verdict.",
  retries_total: "Answers asked for again because they broke a rule.",
  alerts_total: "Times that adherence stayed under 95% for three turns.",
  errors_total: "Error events, by code.",
};

type Family = keyof typeof HELP;

/** The totals of any number of memories, such as all those of one server. */
export class Metrics {
  static readonly contentType: string = "text/plain; version=0.0.4; charset=utf-8";
  /** For each family, its values by the rest of their line's start. */
  readonly #families = new Map(Object.keys(HELP).map((name) => [name, new Map<string, number>()]));

  constructor() {
    // A series that appears only with its first event would hide that event from `rate`.
    this.#observe(0, 0);
    this.#checked({ kept: 0, broken: 0, unchecked: 0 });
    for (const family of ["request_tokens", "cuts", "over_budget", "retries", "alerts"] as const)
      this.#add(`${family}_total`, 0);
  }

  /** Counts what `memory` does, until the returned function is called. */
  watch(memory: Memory): () => void {
    const stops = [
      memory.on("prepare", ({ trace, timing: { start, intent, search, end } }) => {
        this.#observe((end - start) / 1000, 1);
        for (const [phase, time] of Object.entries({
          intent: intent - start,
          search: search - intent,
          assembly: end - search,
        })) {
          this.#add("phase_seconds_total", time / 1000, `{phase="${phase}"}`);
        }
        this.#add("request_tokens_total", trace.tokens);
        this.#add("cuts_total", Number(trace.cut));
        this.#add("over_budget_total", Number(trace.overBudget));
        for (const { kind } of trace.added) this.#add("additions_total", 1, `{kind="${kind}"}`);
      }),
      memory.on("checked", (counts) => this.#checked(counts)),
      memory.on("retry", () => this.#add("retries_total", 1)),
      memory.on("alert", () => this.#add("alerts_total", 1)),
      memory.on("error", ({ code }) => this.#add("errors_total", 1, `{code="${/^\w+$/.test(code) ? code : "other"}"}`)),
    ];
    return () => stops.forEach((stop) => stop());
  }

  text(): string {
    const lines = Object.entries(HELP).flatMap(([name, help]) => [
      `# HELP kedge_${name} ${help}`,
      `# TYPE kedge_${name} ${name === DURATION ? "histogram" : "counter"}`,
      ...Array.from(this.#families.get(name) ?? [], ([rest, value]) => `kedge_${name}${rest} ${value}`),
    ]);
    return `${lines.join("\n")}\n`;
  }

  #add(family: Family, amount: number, rest = ""): void {
    const values = this.#families.get(family);
    values?.set(rest, (values.get(rest) ?? 0) + amount);
  }

  #observe(seconds: number, count: number): void {
    for (const most of BUCKETS)
      this.#add(DURATION, seconds <= most ? count : 0, `_bucket{le="${most === Infinity ? "+Inf" : most}"}`);
    this.#add(DURATION, seconds, "_sum");
    this.#add(DURATION, count, "_count");
  }

  #checked(counts: { kept: number; broken: number; unchecked: number }): void {
    for (const verdict of ["kept", "broken", "unchecked"] as const)
      this.#add("rule_checks_total", counts[verdict], `{verdict="${verdict}"}`);
  }
}
