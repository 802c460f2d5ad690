import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { Metrics } from "kedge/metrics";
import { traceMemory } from "kedge/otel";
import { root } from "../support/browser.mjs";
import { scratchFolder } from "../support/scratch.mjs";
import { chat, open } from "./support.mjs";

const promtool = (args, input) => spawnSync("promtool", args, { cwd: root, input, encoding: "utf8" });
const skip = promtool(["--version"]).error && "promtool is not installed";
const read = (file) => readFileSync(`${root}${file}`, "utf8");

/** Every text of this chat holds "zebra". */
async function talk(memory) {
  await memory.pin('Never say "zebra".');
  await memory.pin("Admire the stripes of every zebra.");
  await memory.remember("zebra", "my zebra is called Zebra");
  const say = chat(memory.thread("zebra"));
  for (const [at, answer] of ["Fine.", "zebra", "zebra", "zebra"].entries()) await say(`How is zebra ${at}?`, answer);
}

async function scraped(t) {
  const [memory, metrics] = [await open(t), new Metrics()];
  const stop = metrics.watch(memory);
  await talk(memory);
  stop();
  await chat(memory.thread("later"))("Hello?", "Hello.");
  return metrics.text();
}

test("each request has a span with intent, search and assembly inside, and no content", async (t) => {
  const [memory, exporter] = [await open(t), new InMemorySpanExporter()];
  traceMemory(
    memory,
    new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer("test"),
  );
  await talk(memory);
  const spans = exporter.getFinishedSpans();
  const [intent, search, assembly, prepare] = spans;
  assert.deepEqual(
    spans.map((span) => span.name),
    Array(4).fill(["kedge.intent", "kedge.search", "kedge.assembly", "kedge.prepare"]).flat(),
  );
  for (const phase of [intent, search, assembly]) {
    assert.equal(phase.parentSpanContext.spanId, prepare.spanContext().spanId);
    assert.ok(phase.duration[0] + phase.duration[1] > 0);
  }
  assert.deepEqual(
    [intent.startTime, search.startTime, assembly.endTime],
    [prepare.startTime, intent.endTime, prepare.endTime],
  );
  assert.ok(Math.abs(prepare.startTime[0] - Date.now() / 1000) < 600);
  assert.equal(intent.attributes["kedge.rules"], 2);
  assert.ok(spans.flatMap((span) => Object.values(span.attributes)).every((value) => typeof value !== "string"));
});

test("the Prometheus text counts what happened, and holds no content", async (t) => {
  const text = await scraped(t);
  const expected = [
    'rule_checks_total{verdict="kept"} 1',
    'rule_checks_total{verdict="broken"} 3',
    'rule_checks_total{verdict="unchecked"} 4',
    'additions_total{kind="rule"} 8',
    'prepare_duration_seconds_bucket{le="+Inf"} 4',
    "alerts_total 1",
  ];
  for (const line of expected) assert.ok(text.includes(`\nkedge_${line}\n`), `${line} in\n${text}`);
  assert.doesNotMatch(text, /zebra/i);
});

test("the alerts and the dashboard use only series that the SDK or the Worker has", () => {
  const [sdk, worker] = [new Metrics().text(), read("src/sync/server/metrics.rs")];
  for (const [name] of (read("monitoring/alerts.yml") + read("monitoring/dashboard.json")).matchAll(/kedge_\w+/g)) {
    const family = name.replace(/_(bucket|count)$/, "");
    assert.ok(sdk.includes(`# TYPE ${family} `) || worker.includes(`"${family.replace("kedge_worker_", "")}"`), name);
  }
});

test("promtool passes the text, the alert rules and the dashboard's queries", { skip }, async (t) => {
  const queries = JSON.parse(read("monitoring/dashboard.json")).panels.flatMap((panel) => panel.targets);
  const rules = queries.map(({ expr }, at) => ({
    record: `panel:${at}`,
    expr: expr.replaceAll("$__rate_interval", "5m"),
  }));
  const file = `${scratchFolder()}/dashboard.yml`;
  writeFileSync(file, JSON.stringify({ groups: [{ name: "dashboard", rules }] }));
  const runs = [
    promtool(["check", "metrics"], await scraped(t)),
    promtool(["check", "rules", "monitoring/alerts.yml", file]),
    promtool(["test", "rules", "monitoring/alerts.test.yml"]),
  ];
  for (const { status, stdout, stderr } of runs) assert.equal(status, 0, stdout + stderr);
});
