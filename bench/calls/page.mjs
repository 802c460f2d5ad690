// The steps in a page, on IndexedDB, with what only a browser can measure.
import * as kedge from "kedge";
import initCore from "../../pkg/core/kedge.js";
import { steps } from "./steps.mjs";

export const run = steps(kedge, () => kedge.indexedDbStore("bench"));

/** @type {PerformanceEntry[]} */
const tasks = [];
const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()));
observer.observe({ type: "longtask" });

/** The start and length of each task of over 50 ms since the last call. */
export async function longTasks() {
  await new Promise((resolve) => setTimeout(resolve));
  return [...tasks.splice(0), ...observer.takeRecords()].map(({ startTime, duration }) => ({ startTime, duration }));
}

/** The page's JavaScript heap after a garbage collection, and the core's memory, which Chromium leaves out. */
export async function bytesInUse() {
  // @ts-expect-error TypeScript's library lacks this Chromium API.
  const { bytes } = await performance.measureUserAgentSpecificMemory();
  // The core is loaded already, so this only hands back its exports.
  const { memory } = await initCore({ module_or_path: "" });
  return Number(bytes) + memory.buffer.byteLength;
}
