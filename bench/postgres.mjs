// Times a turn (`prepare`, then `record`) on a local PostgreSQL with its default settings, and counts its round trips.
// The vault holds 5,000 messages from earlier chats, and each turn adds to a new one.
//
//   node bench/postgres.mjs <data folder>
import { openMemory } from "kedge";
import { vaultCache } from "kedge/server";
import { postgresStore } from "kedge/sql";
import { intercepted, startPostgres } from "../tests/support/postgres.mjs";
import { longChat } from "./long-chat.mjs";

const [MESSAGES, PER_CHAT, TURNS] = [5000, 100, 100];
const chat = longChat(process.argv[2] ?? "", MESSAGES + 2 * TURNS);
const server = await startPostgres();
let queries = 0;
const pool = intercepted(server.pool({ idleTimeoutMillis: 0 }), (_, send) => (queries++, send()));
const key = crypto.getRandomValues(new Uint8Array(32));

/** @param {string} user */
const open = (user) => openMemory({ name: user, store: postgresStore(pool, user), key });

/** @param {number[]} values */
function summary(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const [median, p95] = [0.5, 0.95].map((share) => sorted[Math.floor(share * sorted.length)] ?? NaN);
  return [median, mean, p95].map((value) => Number(value?.toPrecision(3))).join(" / ");
}

/** @param {string} user @param {boolean} cached @param {number} turns */
async function measure(user, cached, turns) {
  const vaults = vaultCache({ open });
  await vaults.use(user, async (memory) => {
    for (let start = 0; start < MESSAGES; start += PER_CHAT) {
      await memory.thread(`earlier-${start}`).add(chat.slice(start, start + PER_CHAT));
    }
  });
  // So that the turns start from what is stored, as on another instance.
  await vaults.evict(user);

  const [times, counts] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  for (let end = MESSAGES + 1; end < MESSAGES + 2 * turns; end += 2) {
    const [start, before] = [performance.now(), queries];
    await vaults.use(user, async (memory) => {
      const thread = memory.thread("today", { format: "anthropic" });
      const { trace } = await thread.prepare({ model: "claude-sonnet-5-6", messages: chat.slice(MESSAGES, end) });
      await thread.record({ content: chat[end]?.content }, { trace });
    });
    if (!cached) await vaults.evict(user);
    times.push(performance.now() - start);
    counts.push(queries - before);
  }
  await vaults.close();
  // The first turn opens the vault either way.
  return { "ms: median / mean / P95": summary(times.slice(1)), "round trips: the same": summary(counts.slice(1)) };
}

try {
  console.table({
    "Vault cached": await measure("cached", true, TURNS),
    "Opened and closed for each turn": await measure("uncached", false, TURNS / 5),
  });
} finally {
  await server.stop();
}
