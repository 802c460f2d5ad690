// One runtime's timings as a Markdown table, with a column for each size and language.

/** @typedef {{ name: string, timings: import("./runtimes.mjs").Timing[], bytes: number | undefined }} Run */

const [FIRST_TURN, TURN] = ["the first turn after opening", "a turn through thread.fetch"];

/** @param {number} value */
const figure = (value) => value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0);

/** @param {Run} run @param {string} call */
const timesOf = (run, call) => run.timings.filter((timing) => timing.call === call).flatMap(({ times }) => times);

/** The mean, since workerd's clock counts whole milliseconds. @param {number[]} times */
const mean = (times) => times.reduce((sum, time) => sum + time, 0) / times.length;

/** @param {number[]} times */
const p95 = (times) => times.sort((a, b) => a - b)[Math.ceil(times.length * 0.95) - 1] ?? NaN;

/** Chromium reports only the tasks of over 50 ms. @param {Run} run @param {string[]} calls */
function longestTask(run, calls) {
  const longest = Math.max(
    0,
    ...run.timings.filter(({ call }) => calls.includes(call)).map((timing) => timing.longestTask ?? 0),
  );
  return longest ? figure(longest) : "under 50";
}

/** @param {string} runtime @param {Run[]} runs */
export function report(runtime, runs) {
  const calls = [...new Set(runs[0]?.timings.map(({ call }) => call))];
  /** @param {string} label @param {(run: Run) => string} cell */
  const row = (label, cell) => `| ${[label, ...runs.map(cell)].join(" | ")} |`;
  const rows = [
    row("Mean ms, by messages stored", (run) => run.name),
    row("---", () => "--:"),
    ...calls.map((call) => row(call, (run) => figure(mean(timesOf(run, call))))),
    row("P95 of a turn", (run) => figure(p95(timesOf(run, TURN)))),
  ];
  if (runtime === "chromium") {
    const blocking = calls.filter(
      (call) => ![FIRST_TURN, TURN].includes(call) && runs.some((run) => longestTask(run, [call]) !== "under 50"),
    );
    rows.push(
      row("Memory after the turns, MB", (run) => figure((run.bytes ?? NaN) / 1e6)),
      row("Longest task: the first turn", (run) => longestTask(run, [FIRST_TURN])),
      row("Longest task: later turns", (run) => longestTask(run, [TURN])),
      ...blocking.map((call) => row(`Longest task: ${call}`, (run) => longestTask(run, [call]))),
    );
  }
  return `\n## ${runtime}\n\n${rows.join("\n")}`;
}
