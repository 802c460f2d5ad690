// The eval's own machinery, against a stand-in that answers in JSON only while its request mentions JSON.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { provider } from "../integrations/provider.mjs";
import { root } from "../support/browser.mjs";
import { scratchFolder } from "../support/scratch.mjs";

const run = (...args) => promisify(execFile)(process.execPath, ["bench/eval/run.mjs", ...args], { cwd: root });

for (const [api, path] of [
  ["openai", "/v1"],
  ["anthropic", ""],
]) {
  test(`the eval compares both arms on an ${api} URL, and resumes`, async (t) => {
    const { url, requests } = await provider(t, (body) => (JSON.stringify(body).includes("JSON") ? "{}" : "Plain."));
    const out = scratchFolder();
    const args = [
      "--api",
      api,
      "--url",
      url + path,
      "--model",
      "local",
      "--cases",
      "cut,long",
      "--rules",
      "json",
      "--questions",
      "6",
      "--out",
      out,
    ];
    const { stdout } = await run(...args);
    assert.match(stdout, /cut \| Sliding window \| 0\/6 .*\n\| cut \| Kedge \| 6\/6/);
    assert.equal(readFileSync(`${out}/long.svg`, "utf8").match(/<polyline/g).length, 2);
    const asked = requests.length;
    assert.equal((await run(...args)).stdout, stdout);
    assert.equal(requests.length, asked);
  });
}

test("the eval says how to call it", async () => {
  await assert.rejects(run("--model", "local"), { stderr: /--url and --model are required/ });
});
