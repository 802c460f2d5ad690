// Runs the steps in Node on files, in Chromium on IndexedDB, and in workerd on a Durable Object.
import { join } from "node:path";
import { root } from "../../scripts/lib/run.mjs";
import { startWorker } from "../../scripts/lib/worker.mjs";
import { steps } from "./steps.mjs";

/**
 * @typedef {import("./steps.mjs").Timing & { longestTask?: number }} Timing
 * @typedef {object} Runtime
 * @property {(step: keyof import("./steps.mjs").Steps, input?: object) => Promise<Timing[]>} step
 * @property {() => Promise<unknown>} [restart] starts again with nothing loaded, on the same storage
 * @property {() => Promise<number>} [bytesInUse]
 * @property {() => Promise<unknown>} stop
 */

/** A page that is isolated has a finer clock, and may measure its memory. */
const ISOLATED = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };
const IMPORT_MAP = JSON.stringify({ imports: { kedge: "/dist/sdk/index.js" } });

/** @param {string} folder @returns {Promise<Runtime>} */
async function node(folder) {
  const [kedge, { fileStore }] = await Promise.all([import("kedge"), import("kedge/node")]);
  const run = steps(kedge, () => fileStore(folder));
  return { step: (step, input) => run[step](/** @type {never} */ (input)), stop: async () => undefined };
}

/** @param {string} profile @returns {Promise<Runtime>} */
async function chromium(profile) {
  // By URL, since the tests' helpers have no types.
  const { launchChromium, serve } = await import(new URL("../../tests/support/browser.mjs", import.meta.url).href);
  const server = await serve({ headers: ISOLATED });
  /** @type {import("playwright-core").BrowserContext} */
  let browser;
  /** @type {import("playwright-core").JSHandle<typeof import("./page.mjs")>} */
  let bench;
  async function start() {
    await browser?.close();
    browser = await launchChromium({ profile, args: ["--enable-blink-features=ForceEagerMeasureMemory"] });
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.addScriptTag({ type: "importmap", content: IMPORT_MAP });
    bench = await page.evaluateHandle(
      (url) => /** @type {Promise<typeof import("./page.mjs")>} */ (import(url)),
      "/bench/calls/page.mjs",
    );
  }
  await start();
  return {
    async step(step, input = {}) {
      // As one string, which crosses to the page many times faster than objects do.
      const sent = /** @type {const} */ ([step, JSON.stringify(input)]);
      const timings = await bench.evaluate(
        ({ run }, [step, json]) => run[step](/** @type {never} */ (JSON.parse(json))),
        sent,
      );
      const tasks = await bench.evaluate(({ longTasks }) => longTasks());
      return timings.map((timing) => {
        const end = timing.times.reduce((sum, time) => sum + time, timing.start);
        const during = tasks.filter(
          ({ startTime, duration }) => startTime + duration / 2 > timing.start && startTime + duration / 2 < end,
        );
        return { ...timing, longestTask: Math.max(0, ...during.map((task) => task.duration)) };
      });
    },
    restart: start,
    bytesInUse: () => bench.evaluate(({ bytesInUse }) => bytesInUse()),
    stop: () => browser.close().then(server.close),
  };
}

/** @param {string} state @returns {Promise<Runtime>} */
async function workerd(state) {
  const worker = await startWorker({ state, config: join(root, "bench/calls/wrangler.jsonc") });
  return {
    async step(step, input) {
      const response = await fetch(worker.url, { method: "POST", body: JSON.stringify([step, input]) });
      if (!response.ok) throw new Error(`${step} failed in workerd:\n${worker.output() || (await response.text())}`);
      return response.json();
    },
    stop: () => worker.stop(),
  };
}

/** Each takes an empty folder for its storage. */
export const RUNTIMES = { node, chromium, workerd };
