// `kedge/otel`: OpenTelemetry spans for each prepared request. They hold counts, and no text or thread id.
import { context, trace as api, type Tracer } from "@opentelemetry/api";
import type { Memory } from "./memory.js";

/** Traces `memory` under the caller's active span, until the returned function is called. */
export function traceMemory(memory: Memory, tracer: Tracer = api.getTracer("kedge")): () => void {
  return memory.on("prepare", ({ trace, timing }) => {
    const added = (kind: string): number => trace.added.filter((addition) => addition.kind === kind).length;
    const at = (time: number): number => performance.timeOrigin + time;
    const prepare = tracer.startSpan("kedge.prepare", { startTime: at(timing.start) });
    const phases = [
      ["intent", timing.start, timing.intent, { "kedge.rules": added("rule"), "kedge.topic_shift": trace.topicShift }],
      ["search", timing.intent, timing.search, { "kedge.facts": added("fact"), "kedge.passages": added("passage") }],
      [
        "assembly",
        timing.search,
        timing.end,
        { "kedge.messages.kept": trace.kept, "kedge.messages.dropped": trace.dropped },
      ],
    ] as const;
    for (const [name, start, end, attributes] of phases) {
      tracer
        .startSpan(`kedge.${name}`, { startTime: at(start), attributes }, api.setSpan(context.active(), prepare))
        .end(at(end));
    }
    const { tokens, budget, cut, overBudget } = trace;
    prepare.setAttributes({
      "kedge.tokens": tokens,
      "kedge.budget": budget,
      "kedge.cut": cut,
      "kedge.over_budget": overBudget,
    });
    prepare.end(at(timing.end));
  });
}
