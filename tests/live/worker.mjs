// KEDGE_ENROLL_TOKEN=... npm run worker:live -- URL
// Syncs two new vaults through a deployed Worker, in an account of their own that is deleted at the end.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { memoryStore, openMemory } from "kedge";
import { Failure, main } from "../../scripts/lib/run.mjs";

const STEP_MS = 60_000;

/** Runs `work` and prints how it went. A failure ends the check. */
async function step(name, work) {
  const limit = AbortSignal.timeout(STEP_MS);
  const late = new Promise((_, reject) => (limit.onabort = () => reject(new Error("it took over a minute"))));
  try {
    await Promise.race([work(limit), late]);
  } catch (error) {
    throw new Failure(`${name}: FAILED: ${error.code ? `${error.code}: ` : ""}${error.message}`);
  }
  console.log(`${name}: ok`);
}

async function until(signal, holds) {
  while (!(await holds())) await sleep(100, undefined, { signal });
}

async function useAccount(url, first, second) {
  const values = async (memory) => (await memory.facts()).map(({ value }) => value);
  await step("pair a second device", async () => {
    await first.remember("berth", "nine");
    await first.sync();
    await second.account.connect({ url, token: (await first.account.pairingCode()).code });
    assert.deepEqual(await values(second), ["nine"]);
  });
  await step("receive a change over the WebSocket", async (signal) => {
    await until(signal, () => first.account.status.live);
    await second.remember("berth", "fourteen");
    await until(signal, async () => (await values(first)).includes("fourteen"));
  });
  await step("forget on both devices", async () => {
    await first.forget((await first.facts())[0].id);
    for (const memory of [first, second]) await memory.sync();
    assert.deepEqual(await values(second), []);
  });
  await step("remove a device", async () => {
    await first.account.revoke((await first.account.devices()).find(({ current }) => !current).id);
    await assert.rejects(second.sync(), { code: "revoked" });
  });
}

await main(async () => {
  const [url, token] = [process.argv[2], process.env.KEDGE_ENROLL_TOKEN];
  if (!url || !token) throw new Failure("Give the Worker's URL, and its ENROLL_TOKEN in KEDGE_ENROLL_TOKEN.");
  const devices = await Promise.all([1, 2].map(() => openMemory({ store: memoryStore() })));
  // Each step reports its own failure.
  for (const memory of devices) memory.on("error", () => undefined);
  try {
    await step("enrol", () => devices[0].account.connect({ url, token }));
    try {
      await useAccount(url, ...devices);
    } finally {
      await step("delete the account", () => devices[0].account.delete());
    }
  } finally {
    await Promise.all(devices.map((memory) => memory.close()));
  }
});
