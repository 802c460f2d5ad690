// node bench/limits.mjs: input past each stated limit must be refused by name within a second.
// Each case runs in a process of its own, with the JavaScript heap and each WebAssembly memory capped, and the
// vault must take a turn afterwards. The verdict is on processor time, so that other work on the machine matters less.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { memoryStore, openMemory } from "kedge";

const [MIB, CAP_MIB, MOST_MS] = [2 ** 20, 256, 1000];

/** @typedef {Awaited<ReturnType<typeof openMemory>>} Memory */
/** @typedef {(memory: Memory) => Promise<unknown>} Attempt */

/** @param {unknown} content */
const user = (content) => ({ role: /** @type {const} */ ("user"), content: /** @type {string} */ (content) });
/** @param {unknown[]} messages */
const request = (messages) => ({ model: "claude-sonnet-5-6", messages });
/** @param {number} depth */
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
/** @param {number} depth */
const deepBody = (depth) =>
  `{"model":"m","messages":[{"role":"user","content":[{"type":"text","text":"a","x":${nested(depth)}}]}]}`;
/** @param {Memory} memory */
const thread = (memory) => memory.thread("limits", { format: "anthropic", fetch: async () => Response.json({}) });

/** @param {object} body @returns {Attempt} */
const prepare = (body) => (memory) => thread(memory).prepare(body);
/** @param {ReturnType<typeof user>[]} messages @returns {Attempt} */
const add =
  (messages, whole = false) =>
  (memory) =>
    thread(memory).add(messages, { whole });
/** @param {string} response @returns {Attempt} */
const record = (response) => (memory) => thread(memory).record(response);
/** `thread.fetch` refuses with a response. @param {string} body @returns {Attempt} */
const send = (body) => async (memory) => {
  const response = await thread(memory).fetch("http://127.0.0.1/v1/messages", { method: "POST", body });
  if (!response.ok) throw (await response.json()).error;
};
/** @param {string} path @param {string} text @returns {Attempt} */
const note = (path, text) => (memory) => memory.notes({ command: "create", path, file_text: text });

/** What the refusal must say, and a function that makes the input before the clock starts. @type {Record<string, [string, () => Attempt]>} */
const CASES = {
  "prepare, 33 MiB": ["32 MiB", () => prepare(request([user("a".repeat(33 * MIB))]))],
  "prepare, 33 MiB of Chinese": ["32 MiB", () => prepare(request([user("船".repeat(11 * MIB))]))],
  "prepare, 90 MiB of Chinese": ["32 MiB", () => prepare(request([user("船".repeat(30 * MIB))]))],
  "prepare, 1 GiB in 1,024 messages": ["32 MiB", () => prepare(request(Array(1024).fill(user("a".repeat(MIB)))))],
  "fetch, 33 MiB": ["32 MiB", () => send(JSON.stringify(request([user("a".repeat(33 * MIB))])))],
  "add, a message of 33 MiB": ["32 MiB", () => add([user("a".repeat(33 * MIB))])],
  "add, a message of 33 MiB of Chinese": ["32 MiB", () => add([user("船".repeat(11 * MIB))])],
  "record, 65 MiB": ["64 MiB", () => record("a".repeat(65 * MIB))],
  "record, 180 MiB of Chinese": ["64 MiB", () => record("船".repeat(60 * MIB))],
  "prepare, 100,001 messages": ["100,000", () => prepare(request(Array(100_001).fill(user("a"))))],
  "fetch, 100,001 messages": ["100,000", () => send(JSON.stringify(request(Array(100_001).fill(user("a")))))],
  "fetch, 10 million messages": ["100,000", () => send(`{"model":"m","messages":[${"{},".repeat(1e7)}{}]}`)],
  "add, a whole history of 100,001 messages": ["100,000", () => add(Array(100_001).fill(user("a")), true)],
  "prepare, nested 129 deep": ["128", () => prepare(JSON.parse(deepBody(124)))],
  "prepare, nested 100,000 deep": ["128", () => prepare(JSON.parse(deepBody(100_000)))],
  "fetch, nested 10 million deep": ["128", () => send(deepBody(1e7))],
  "pin, 2,001 characters": ["2,000", () => (memory) => memory.pin("a".repeat(2001))],
  "remember, a key of 201 characters": ["200", () => (memory) => memory.remember("a".repeat(201), "a")],
  "remember, a value of 8,001 characters": ["8000", () => (memory) => memory.remember("a", "a".repeat(8001))],
  "notes, a file over 1 MiB": ["1 MiB", () => note("/memories/a", "a".repeat(MIB + 1))],
  "notes, a path over 1,024 bytes": ["1024", () => note(`/memories/${"a".repeat(1024)}`, "a")],
};

/** Prints the case's figures, and throws if it fails. @param {[string, () => Attempt]} chosen */
async function check([limit, make]) {
  const memory = await openMemory({ store: memoryStore() });
  const turn = prepare(request([user("Hello")]));
  await turn(memory);
  const attempt = make();
  const start = process.cpuUsage();
  const { code, message } = await attempt(memory).then(
    () => ({ code: "accepted", message: "" }),
    (error) => error,
  );
  const used = process.cpuUsage(start);
  const ms = Math.round((used.user + used.system) / 1000);
  process.stdout.write(`${code} | ${ms} | ${Math.round(process.resourceUsage().maxRSS / 1024)}`);
  if (code !== "too_large" || !message.includes(limit)) throw new Error(`not refused by name: ${message}`);
  if (ms > MOST_MS) throw new Error("too slow");
  await turn(memory);
  await memory.close();
}

const chosen = CASES[process.argv[2] ?? ""];
if (chosen) {
  await check(chosen);
} else {
  const caps = [`--max-old-space-size=${CAP_MIB}`, `--wasm-max-mem-pages=${CAP_MIB * 16}`];
  console.log("| Input | Code | Processor ms | Peak MiB, input included | Verdict |\n|---|---|--:|--:|---|");
  for (const name of Object.keys(CASES)) {
    const { status, stdout, stderr } = spawnSync(process.execPath, [...caps, fileURLToPath(import.meta.url), name], {
      encoding: "utf8",
    });
    console.log(
      `| ${name} | ${stdout || "| |"} | ${status === 0 ? "ok" : `FAILED, ${/^.*(Error|ERROR): .*/m.exec(stderr)?.[0]}`} |`,
    );
    if (status !== 0) process.exitCode = 1;
  }
}
