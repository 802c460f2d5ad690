// The commands that check live services, run against the local stand-ins.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { startWorker } from "../../scripts/lib/worker.mjs";
import { root } from "../support/browser.mjs";
import { serveProviders } from "../support/providers.mjs";

/** The command gets only `env`, so that no real key of the person who runs the tests reaches it. */
function run(name, env, ...args) {
  return new Promise((resolve) =>
    execFile(process.execPath, [`tests/live/${name}.mjs`, ...args], { cwd: root, env }, (error, stdout, stderr) =>
      resolve({ failed: Boolean(error), output: stdout + stderr }),
    ),
  );
}

const variables = (url, ...names) =>
  Object.fromEntries(
    names.flatMap((name) => [
      [`${name}_API_KEY`, "unused"],
      [`${name}_BASE_URL`, url],
    ]),
  );

test("the providers' check passes in each format with a model that reads what it is given", async (t) => {
  const reader = (request) => ["Ahoy", "Petrel"].filter((word) => JSON.stringify(request).includes(word)).join(" ");
  const { url } = await serveProviders(t, reader);
  const { failed, output } = await run("providers", variables(url, "ANTHROPIC", "OPENAI", "GEMINI"));
  assert.match(output, /^anthropic .*: ok\nopenai-chat .*: ok\nopenai-responses .*: ok\ngemini .*: ok\n$/);
  assert.equal(failed, false);
});

test("it fails by name with a model that does not, and without a key", async (t) => {
  const { url } = await serveProviders(t, () => "No idea.");
  assert.deepEqual(await run("providers", { ...variables(url, "ANTHROPIC"), ANTHROPIC_MODEL: "small" }), {
    failed: true,
    output: "anthropic (small): FAILED: the answer lacks the fact: No idea.\n",
  });
  assert.match((await run("providers", {})).output, /Set ANTHROPIC_API_KEY/);
});

test("the Worker's check passes on a local Worker, and names the step that a wrong token fails", async (t) => {
  const worker = await startWorker();
  t.after(() => worker.stop());
  const passed = await run("worker", { KEDGE_ENROLL_TOKEN: worker.vars.ENROLL_TOKEN }, worker.url);
  assert.match(passed.output, /^(.*: ok\n){5}delete the account: ok\n$/);
  assert.equal(passed.failed, false);
  const refused = await run("worker", { KEDGE_ENROLL_TOKEN: "wrong".repeat(8) }, worker.url);
  assert.match(refused.output, /enrol: FAILED: unauthorized/);
  assert.equal(refused.failed, true);
});
