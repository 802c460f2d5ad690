import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { durableObjectStore } from "kedge/edge";
import { startWorker } from "../../scripts/lib/worker.mjs";

test("durableObjectStore in workerd", async (t) => {
  const worker = await startWorker({ config: fileURLToPath(new URL("store/wrangler.jsonc", import.meta.url)) });
  t.after(() => worker.stop());
  for (const name of await (await fetch(worker.url)).json()) {
    await t.test(name, async () => {
      assert.equal(await (await fetch(worker.url, { method: "POST", body: name })).text(), "passed");
    });
  }
});

test("durableObjectStore names what it takes", () => {
  assert.throws(() => durableObjectStore({ storage: {} }), { code: "invalid_argument", message: /ctx\.storage/ });
});
