// node bench/sync.mjs <data folder>
// Sync against the Worker under `wrangler dev`, on loopback: how soon a write shows on a second device, what
// joining a vault of 10,000 messages takes, and what a chat turn costs the Worker.
import { createReadStream, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createGunzip, gunzipSync } from "node:zlib";
import { memoryStore, openMemory } from "kedge";
import { startWorker } from "../scripts/lib/worker.mjs";

const MESSAGES = 10_000;
const WRITES = 200;
const TURNS = 320;
const MODEL = { model: "claude-sonnet-5-6", max_tokens: 500 };

const [data = ""] = process.argv.slice(2);
if (!data) throw new Error("Usage: node bench/sync.mjs <data folder>");

/** @typedef {{ role: "user" | "assistant", content: string }[]} Chat */

/** @returns {AsyncGenerator<Chat>} */
async function* longMemEval() {
  const seen = new Set();
  for await (const line of createInterface(
    createReadStream(join(data, "recall/longmemeval_s.jsonl.gz")).pipe(createGunzip()),
  )) {
    for (const chat of /** @type {Chat[]} */ (JSON.parse(line).haystack_sessions)) {
      if (chat.length > 0 && seen.size < seen.add(chat[0]?.content).size)
        yield chat.map(({ role, content }) => ({ role, content }));
    }
  }
}

/** @returns {AsyncGenerator<Chat>} */
async function* kdConv() {
  const parsed = JSON.parse(gunzipSync(readFileSync(join(data, "topics/kdconv_zh.json.gz"))).toString());
  for (const chat of /** @type {string[][]} */ (Object.values(parsed).flat())) {
    yield chat.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
  }
}

/**
 * @param {AsyncGenerator<Chat>} source
 * @param {number} messages
 */
async function take(source, messages) {
  const chats = [];
  for await (const chat of source) {
    chats.push(chat.slice(0, messages));
    if ((messages -= chat.length) <= 0) break;
  }
  return chats;
}

const worker = await startWorker({ vars: { RATE_LIMIT: 100_000 } });

/**
 * A device, and counts of its traffic.
 * @param {string} user
 */
async function device(user) {
  const traffic = { requests: 0, up: 0, down: 0, rows: 0 };
  /** @type {typeof fetch} */
  const counted = async (url, init) => {
    const response = await fetch(url, init);
    const body = await response.arrayBuffer();
    traffic.requests++;
    traffic.up += /** @type {{ length: number } | undefined} */ (init?.body)?.length ?? 0;
    traffic.down += body.byteLength;
    traffic.rows += Number(response.headers.get("kedge-rows-written"));
    return new Response(body, response);
  };
  const sync = { url: worker.url, token: worker.token(user), fetch: counted };
  return { memory: await openMemory({ store: memoryStore(), passphrase: "a passphrase", sync }), traffic };
}

/**
 * Resolves once sync has come to rest by itself.
 * @param {import("kedge").Memory} memory
 */
async function rest(memory) {
  do await new Promise((resolve) => setTimeout(resolve, 15));
  while (memory.account.status.state === "syncing" || !memory.account.status.live);
}

/**
 * The CPU time of each workerd process below `pid`, in milliseconds. Linux only.
 * @param {number} pid
 * @returns {number[]}
 */
function workerdTimes(pid) {
  const threads = readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`);
  const children = threads.flatMap((thread) => readFileSync(`${thread}/children`, "utf8").split(" ").filter(Boolean));
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ");
  const own = fields[1] === "(workerd)" ? [(Number(fields[13]) + Number(fields[14])) * 10] : [];
  return [...own, ...children.flatMap((child) => workerdTimes(Number(child)))];
}

/** @param {Chat[]} chats */
const plaintext = (chats) => chats.flat().reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);

/**
 * @param {string} user
 * @param {Chat[]} chats what the vault holds
 * @param {number} up the bytes that were uploaded
 */
async function reportJoin(user, chats, up) {
  const start = performance.now();
  const { memory, traffic } = await device(user);
  await memory.sync();
  const [seconds, text] = [(performance.now() - start) / 1000, plaintext(chats)];
  const stored = await Promise.all(chats.map((_, nth) => memory.thread(`chat ${nth}`).messages()));
  if (stored.flat().length !== chats.flat().length) throw new Error("The new device lacks messages");
  const ratios = `${(traffic.down / text).toFixed(2)} down, ${(up / text).toFixed(2)} up`;
  console.log(
    `join, ${user}: ${stored.flat().length} messages, ${(text / 1e6).toFixed(2)} MB of text, ${seconds.toFixed(2)} s; bytes for each of text: ${ratios}`,
  );
  await memory.close();
}

/**
 * @param {string} name
 * @param {Chat[]} chats
 */
async function joining(name, chats) {
  const { memory, traffic } = await device(name);
  for (const [nth, chat] of chats.entries()) await memory.thread(`chat ${nth}`).add(chat);
  await memory.sync();
  await memory.close();
  await reportJoin(name, chats, traffic.up);
}

async function visibility() {
  const { memory: writer } = await device("visibility");
  await writer.sync();
  const { memory: reader } = await device("visibility");
  /** @type {number[]} */
  const times = [];
  for (let nth = 0; nth < WRITES; nth++) {
    await Promise.all([rest(writer), rest(reader)]);
    const changed = new Promise((resolve) => {
      const stop = reader.on("change", () => resolve(stop()));
    });
    const start = performance.now();
    await writer.remember("counter", String(nth));
    await changed;
    if ((await reader.facts())[0]?.value !== String(nth)) throw new Error("The write did not arrive");
    times.push(performance.now() - start);
  }
  const at = (/** @type {number} */ share) => times.sort((a, b) => a - b)[Math.floor(WRITES * share)]?.toFixed(1);
  console.log(`a write is visible on a second device: median ${at(0.5)} ms, P95 ${at(0.95)} ms, of ${WRITES}`);
  await Promise.all([writer.close(), reader.close()]);
}

/** @param {Chat[]} chats */
async function chatting(chats) {
  const { memory, traffic } = await device("turn by turn");
  await memory.sync();
  const { memory: listener, traffic: heard } = await device("turn by turn");
  await Promise.all([rest(memory), rest(listener)]);
  const count = () => ({
    requests: traffic.requests + heard.requests,
    rows: traffic.rows + heard.rows,
    cpu: workerdTimes(Number(worker.pid)),
  });
  const before = count();
  for (const [nth, chat] of chats.entries()) {
    const thread = memory.thread(`chat ${nth}`);
    for (let at = 1; at < chat.length; at += 2) {
      await thread.prepare({ ...MODEL, messages: chat.slice(0, at) }, { format: "anthropic" });
      await rest(memory);
      await thread.record({
        role: "assistant",
        content: [{ type: "text", text: chat[at]?.content }],
        stop_reason: "end_turn",
      });
      await rest(memory);
    }
  }
  const [after, turns] = [count(), chats.flat().length / 2];
  const [requests, rows] = [after.requests - before.requests, after.rows - before.rows];
  console.log(
    `a turn, of ${turns}, with a second device listening: ${(requests / turns).toFixed(2)} requests, ${(rows / turns).toFixed(2)} rows written`,
  );
  // The busier process runs the Worker; the other is wrangler's proxy.
  const cpu = Math.max(...after.cpu.map((time, nth) => time - (before.cpu[nth] ?? 0)));
  console.log(
    `CPU for a request, with the front, the Durable Object, SQLite and the runtime together: ${(cpu / requests).toFixed(1)} ms`,
  );
  await Promise.all([memory.close(), listener.close()]);
  await reportJoin("turn by turn", chats, traffic.up);
}

try {
  const english = await take(longMemEval(), MESSAGES);
  await visibility();
  await joining("LongMemEval", english);
  await joining("KdConv", await take(kdConv(), MESSAGES));
  const alternating = english.filter(
    (chat) =>
      chat.length % 2 === 0 &&
      chat.every(({ role, content }, at) => content.trim() && (role === "user") === (at % 2 === 0)),
  );
  let left = TURNS * 2;
  await chatting(alternating.filter((chat) => (left -= chat.length) >= 0));
} finally {
  await worker.stop();
}
