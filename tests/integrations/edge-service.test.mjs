import assert from "node:assert/strict";
import { test } from "node:test";
import { signJwt, startWorker } from "../../scripts/lib/worker.mjs";
import { completion } from "../monitoring/support.mjs";
import { root } from "../support/browser.mjs";

test("examples/edge-service under workerd", async (t) => {
  const vars = { VAULT_SECRET: "v".repeat(32), REQUESTS_PER_MINUTE: 20 };
  const worker = await startWorker({ config: `${root}examples/edge-service/wrangler.jsonc`, vars });
  t.after(() => worker.stop());
  async function call(token, path, body) {
    const init =
      body === undefined ? {} : { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) };
    const response = await fetch(worker.url + path, { ...init, headers: { authorization: `Bearer ${token}` } });
    return { status: response.status, headers: response.headers, ...(await response.json()) };
  }
  const inject = (user, thread, content) =>
    call(worker.token(user), "/inject-context", {
      thread,
      format: "openai-chat",
      request: { model: "local", messages: [{ role: "user", content }] },
    });

  await t.test("prepares, records and shows the trace, for each user apart", async () => {
    const messages = [{ role: "user", content: "I work at Northwind.", at: "2026-05-01T10:00:00Z" }];
    assert.equal((await call(worker.token("ana"), "/messages", { thread: "old", messages })).ids.length, 1);
    const prepared = await inject("ana", "new", 'From now on, never say "maybe". Where do I work?');
    assert.match(prepared.messages[0].content, /Northwind.*maybe/s);
    const recorded = await call(worker.token("ana"), "/record", {
      thread: "new",
      trace: prepared.trace,
      response: completion("Maybe."),
    });
    assert.equal(recorded.violations.length, 1);
    const debug = await call(worker.token("ana"), "/debug/memory");
    assert.deepEqual([debug.trace.id, debug.rules.length], [prepared.trace, 1]);

    assert.equal((await call(worker.token("ben"), "/debug/memory")).trace, null);
    assert.equal((await inject("ben", "new", "Where do I work?")).messages[0].content, "Where do I work?");
  });

  await t.test("refuses a token that is missing, foreign, expired or endless", async () => {
    const [exp, secret] = [Date.now() / 1000 + 600, worker.vars.JWT_SECRET];
    for (const token of [
      "",
      signJwt({ sub: "ana", exp }, "other"),
      signJwt({ sub: "ana", exp: 1 }, secret),
      signJwt({ sub: "ana" }, secret),
      signJwt({ exp }, secret),
    ]) {
      assert.deepEqual(
        [(await call(token, "/debug/memory")).status, (await call(token, "/inject-context", {})).status],
        [401, 401],
      );
    }
  });

  await t.test("names the fault in bad input", async () => {
    const bodies = [
      "{",
      "null",
      {},
      { thread: "a", format: "telex", request: {} },
      { thread: "a", format: "anthropic", request: { messages: 1 } },
    ];
    for (const body of bodies) {
      const { status, error } = await call(worker.token("cy"), "/inject-context", body);
      assert.deepEqual([status, error.code.startsWith("invalid_")], [400, true], error.message);
    }
    assert.equal((await call(worker.token("cy"), "/nothing")).status, 404);
  });

  await t.test("limits the rate of each user", async () => {
    const replies = await Promise.all(Array.from({ length: 30 }, () => call(worker.token("dee"), "/debug/memory")));
    assert.ok(replies.filter(({ status }) => status === 200).length >= 20);
    assert.ok(Number(replies.find(({ status }) => status === 429).headers.get("retry-after")) >= 1);
    assert.equal((await inject("eve", "a", "Hello")).status, 200);
  });
});
