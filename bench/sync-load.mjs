// node bench/sync-load.mjs [users] [seconds]
// Many users write and sync at once against the Worker under `wrangler dev`. Afterwards a new device of each
// must hold exactly what that user wrote.
import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { memoryStore, openMemory } from "kedge";
import { startWorker } from "../scripts/lib/worker.mjs";

const [users = 200, seconds = 60] = process.argv.slice(2).map(Number);
/** The longest that a user waits between one acknowledged write and the next. */
const PAUSE_MS = 2000;

const worker = await startWorker();
const key = randomBytes(32);
/** @type {Record<string, number>} */
const errors = {};
/** @type {number[]} */
const times = [];
let requests = 0;

/** @param {string} kind */
const count = (kind) => void (errors[kind] = (errors[kind] ?? 0) + 1);

/**
 * Counts the failures that the SDK retries, too.
 * @param {string | URL | Request} url
 * @param {RequestInit} [init]
 */
async function counted(url, init) {
  requests++;
  try {
    const response = await fetch(url, init);
    if (!response.ok) count(`status ${response.status}`);
    return response;
  } catch (error) {
    if (!init?.signal?.aborted) count("connection");
    throw error;
  }
}

/** @param {number} user */
async function device(user) {
  const memory = await openMemory({
    store: memoryStore(),
    key,
    sync: { url: worker.url, token: worker.token(`user ${user}`), fetch: counted },
  });
  memory.on("error", ({ code }) => count(code));
  return memory;
}

/**
 * @param {import("kedge").Memory} memory
 * @param {number} user
 * @returns {Promise<string[]>} what was written
 */
async function write(memory, user) {
  /** @type {string[]} */
  const written = [];
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await pause(Math.random() * PAUSE_MS)) {
    const content = `Message ${written.length} of user ${user}: ${randomBytes(300).toString("base64")}`;
    const start = performance.now();
    await memory.thread("chat").add([{ role: "user", content }]);
    written.push(content);
    // A failure has been counted, and the write stays queued.
    await memory.sync().catch(() => undefined);
    times.push(performance.now() - start);
  }
  await memory.sync();
  await memory.close();
  return written;
}

try {
  const devices = await Promise.all(Array.from({ length: users }, (_, user) => device(user)));
  await Promise.all(devices.map((memory) => memory.sync()));
  requests = 0;
  const written = await Promise.all(devices.map(write));
  const during = requests;
  let wrong = 0;
  for (const [user, texts] of written.entries()) {
    const memory = await device(user);
    await memory.sync();
    const held = /** @type {{ content: string }[]} */ (await memory.thread("chat").messages());
    if (held.map(({ content }) => content).join() !== texts.join()) wrong++;
    await memory.close();
  }
  const at = (/** @type {number} */ share) => times.sort((a, b) => a - b)[Math.floor(times.length * share)]?.toFixed(0);
  console.log(
    `${users} users for ${seconds} s: ${times.length} writes in ${during} requests; write and sync: median ${at(0.5)} ms, P95 ${at(0.95)} ms`,
  );
  console.log(`errors: ${JSON.stringify(errors)}; users with anything lost or doubled: ${wrong}`);
  if (wrong > 0 || Object.keys(errors).some((kind) => !["status 429", "rate_limited"].includes(kind)))
    process.exitCode = 1;
} finally {
  await worker.stop();
}
