// Scores `timeRange` on the specs of Microsoft's Recognizers-Text: cases with one date or date range that
// starts on or before the reference time, in UTC. The start day must match. Every third case is held out.

import { timeRange } from "kedge";
import { records, showMisses, Tally } from "./data.mjs";

const tally = new Tally();
for (const language of ["English", "Chinese"]) {
  let count = 0;
  for (const { Input, Context, Results } of records(`dates/${language}.DateTimeModel.json.gz`)) {
    if (!Context || Results.length !== 1 || !/\.date(range)?$/.test(Results[0].TypeName)) continue;
    const now = Context.ReferenceDateTime.slice(0, 19);
    /** @type {{ value?: string, start?: string }[]} */
    const values = Results[0].Resolution?.values ?? [];
    const days = values.map(({ value, start }) => (value ?? start ?? "").slice(0, 10));
    // Where a spec allows several past days, the latest is the one that a memory should find.
    const wanted = days
      .filter((day) => /^\d/.test(day) && day <= now)
      .sort()
      .at(-1);
    if (!wanted) continue;
    const range = await timeRange(Input, { now: () => new Date(`${now}Z`), timeZone: "UTC" });
    const found = range?.start.toISOString().slice(0, 10);
    const part = ++count % 3 ? "tuning" : "held out";
    for (const name of [language, "both"]) tally.add(`${part}: ${name}`, found === wanted);
    if (showMisses && part === "tuning" && found !== wanted) console.log(`${now} ${Input}: ${found}, not ${wanted}`);
  }
}
tally.print();
