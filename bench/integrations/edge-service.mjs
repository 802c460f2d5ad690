// node bench/integrations/edge-service.mjs: the latency of POST /inject-context under workerd, with 10,000 stored messages.
import { join } from "node:path";
import { root } from "../../scripts/lib/run.mjs";
import { startWorker } from "../../scripts/lib/worker.mjs";

const [THREADS, PER_THREAD, WARM_UP, TIMED, CHAT_TURNS] = [100, 100, 20, 300, 40];
const WORDS =
  `invoice garden flight doctor budget recipe meeting contract laptop holiday school insurance kitchen train report
  camera tennis mortgage passport warehouse customer deadline painting server wedding bicycle supplier concert printer
  check move order cancel compare repair book plan send review explain update cheap late broken urgent quiet monthly`.split(
    /\s+/,
  );

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
/** Common words, mixed with a long tail of rare ones. @param {number} length */
const sentence = (length) =>
  Array.from({ length }, () =>
    random() < 0.7 ? WORDS[Math.floor(random() * WORDS.length)] : `item${Math.floor(random() ** 2 * 20_000)}`,
  ).join(" ");

const worker = await startWorker({
  config: join(root, "examples/edge-service/wrangler.jsonc"),
  vars: { VAULT_SECRET: "v".repeat(32), REQUESTS_PER_MINUTE: 1e6 },
});
const headers = { authorization: `Bearer ${worker.token("user")}` };

/** @param {string} path @param {object} body */
async function post(path, body) {
  const response = await fetch(worker.url + path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}

try {
  const asked = [];
  for (let thread = 0; thread < THREADS; thread++) {
    const messages = Array.from({ length: PER_THREAD }, (_, at) => ({
      role: at % 2 ? "assistant" : "user",
      content: `${sentence(at % 2 ? 60 : 20)}.`,
    }));
    asked.push(...messages.filter(({ role }) => role === "user").map(({ content }) => content));
    await post("/messages", { thread: `old ${thread}`, messages });
  }
  /** @type {{ role: string, content: string }[]} */
  let messages = [];
  /** @type {number[]} */
  const times = [];
  let recalled = 0;
  for (let turn = 0; turn < WARM_UP + TIMED; turn++) {
    const thread = `chat ${Math.floor(turn / CHAT_TURNS)}`;
    const earlier = asked[Math.floor(random() * asked.length)]?.split(" ").slice(0, 10).join(" ");
    messages = [...(turn % CHAT_TURNS ? messages : []), { role: "user", content: `What did I say about ${earlier}?` }];
    const request = { model: "claude-sonnet-5-6", system: "You are an assistant. Never say maybe.", messages };
    const start = performance.now();
    const prepared = await post("/inject-context", { thread, format: "anthropic", request });
    if (turn >= WARM_UP) {
      times.push(performance.now() - start);
      recalled += Number(JSON.stringify(prepared.messages.at(-1)).includes("[Kedge memory"));
    }
    const text = `${sentence(60)}.`;
    await post("/record", {
      thread,
      response: { type: "message", role: "assistant", content: [{ type: "text", text }], stop_reason: "end_turn" },
    });
    messages.push({ role: "assistant", content: text });
  }
  times.sort((a, b) => a - b);
  const [p50, p95, p99] = [0.5, 0.95, 0.99].map((share) => times[Math.floor(share * TIMED)]?.toFixed(1));
  console.log(`${TIMED} requests, ${recalled} with recalled text: P50 ${p50} ms, P95 ${p95} ms, P99 ${p99} ms`);
} finally {
  await worker.stop();
}
