// node bench/import.mjs <data folder> [megabytes]: imports a ChatGPT export, 500 MB by default, in Chromium.
// The export holds LongMemEval's conversations, repeated under new ids. Memory is read from /proc, so: Linux.
import { readFileSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { chatgpt } from "../tests/import/exports.mjs";
import { launchChromium, serve } from "../tests/support/browser.mjs";
import { scratchFolder } from "../tests/support/scratch.mjs";

const [data, megabytes = "500"] = process.argv.slice(2);
if (!data) throw new Error("Give the folder that holds recall/longmemeval_s.jsonl.gz");

function* exportText() {
  const lines = String(gunzipSync(readFileSync(join(data, "recall/longmemeval_s.jsonl.gz"))))
    .trim()
    .split("\n");
  for (let [bytes, id] = [0, 0]; ;) {
    for (const line of lines) {
      for (const session of JSON.parse(line).haystack_sessions.filter((turns) => turns.length > 0)) {
        const chat = chatgpt(
          `c${id}`,
          id / 50,
          session.map((turn) => turn.content),
        );
        const text = (id++ ? "," : "[") + JSON.stringify(chat);
        yield text;
        if ((bytes += Buffer.byteLength(text)) >= Number(megabytes) * 1e6) return yield "]";
      }
    }
  }
}

/** Runs in the page. */
async function measure(store) {
  const [file] = document.querySelector("input").files;
  const { openMemory } = await import("/dist/sdk/index.js");
  const { readExport } = await import("/dist/sdk/import.js");
  const memory = store && (await openMemory({ name: "bench" }));
  let longestTask = 0;
  new PerformanceObserver((list) => {
    longestTask = Math.max(longestTask, ...list.getEntries().map((entry) => entry.duration));
  }).observe({ type: "longtask" });

  const start = performance.now();
  let result = { threads: 0, messages: 0 };
  if (memory) result = await memory.import(file);
  else
    for await (const { messages } of readExport(file))
      result = { threads: result.threads + 1, messages: result.messages + messages.length };
  const seconds = (performance.now() - start) / 1000;
  await new Promise((resolve) => setTimeout(resolve, 100));
  return {
    threads: result.threads,
    messages: result.messages,
    seconds: +seconds.toFixed(1),
    "longest task, ms": longestTask || "under 50",
  };
}

/** The peak resident memory and the CPU time of the busiest page's process. */
async function pageUsage(browser) {
  const { processInfo } = await (await browser.browser().newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const [{ id, cpuTime }] = processInfo.filter(({ type }) => type === "renderer").sort((a, b) => b.cpuTime - a.cpuTime);
  const kilobytes = Number(readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s+(\d+)/)[1]);
  return { "CPU seconds": +cpuTime.toFixed(1), "peak MB": Math.round((kilobytes * 1024) / 1e6) };
}

const file = join(scratchFolder(), "conversations.json");
await writeFile(file, exportText());
console.log(`${Math.round(statSync(file).size / 1e6)} MB of JSON`);
const server = await serve();
const rows = {};
for (const [row, store] of [
  ["reading alone", false],
  ["memory.import", true],
]) {
  const browser = await launchChromium({ profile: scratchFolder() });
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.setContent('<input type="file">');
    await page.setInputFiles("input", file);
    const { "peak MB": empty } = await pageUsage(browser);
    rows[row] = { ...(await page.evaluate(measure, store)), ...(await pageUsage(browser)), "empty page, MB": empty };
  } finally {
    await browser.close();
  }
}
await server.close();
console.table(rows);
