import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { root } from "../support/browser.mjs";
import { demoFor } from "./support.mjs";

const KEY = "test-key-1234";
const CHAT = { model: "any", messages: [{ role: "user", content: "Hello" }] };

/** A call with the headers that the example's own page sends. `fetch` would not let a test change Host. */
async function open(url, path, body, headers = {}) {
  const all = Object.entries({ origin: url, "content-type": "application/json", ...headers }).filter(
    ([, value]) => value,
  );
  const sent = request(url, { path, method: body ? "POST" : "GET", headers: Object.fromEntries(all), agent: false });
  sent.on("error", () => undefined).end(typeof body === "string" ? body : JSON.stringify(body));
  return (await once(sent, "response"))[0];
}

async function call(...args) {
  const response = await open(...args);
  return { status: response.statusCode, body: await text(response) };
}

test("the server adds the key, and gives it to no page", async (t) => {
  const { url, upstream } = await demoFor(t, { env: { ANTHROPIC_API_KEY: KEY } });
  assert.equal((await call(url, "/api/openai/chat/completions", CHAT)).status, 401);
  const saved = await call(url, "/api/providers", { provider: "openai", key: KEY });
  assert.deepEqual(JSON.parse(saved.body), {
    anthropic: { hasKey: true },
    openai: { hasKey: true },
    compatible: { hasKey: false },
  });

  const own = {
    cookie: "session=1",
    authorization: "Bearer unused",
    "x-api-key": "unused",
    "anthropic-version": "2023-06-01",
  };
  assert.match((await call(url, "/api/anthropic/v1/messages", CHAT, own)).body, /message_stop/);
  assert.match((await call(url, "/api/openai/chat/completions", CHAT, own)).body, /\[DONE\]/);
  assert.deepEqual(
    upstream.calls.map(({ path, headers, body }) => [
      path,
      headers["x-api-key"],
      headers.authorization,
      headers.cookie,
      body,
    ]),
    [
      ["/v1/messages", KEY, undefined, undefined, CHAT],
      ["/v1/chat/completions", undefined, `Bearer ${KEY}`, undefined, CHAT],
    ],
  );
});

test("another site cannot use the proxy, set its URL or get a sync token", async (t) => {
  const { url, upstream } = await demoFor(t, { env: { OPENAI_API_KEY: KEY, KEDGE_JWT_SECRET: "secret" } });
  const renamed = `elsewhere.test:${new URL(url).port}`;
  const others = [
    { origin: "https://elsewhere.test" },
    { origin: upstream.url },
    { origin: "null" },
    { origin: undefined, "sec-fetch-site": "cross-site" },
    { host: renamed, origin: `http://${renamed}` },
  ];
  for (const headers of others) {
    assert.equal((await call(url, "/api/openai/chat/completions", CHAT, headers)).status, 403);
    assert.equal(
      (await call(url, "/api/providers", { provider: "compatible", url: upstream.url }, headers)).status,
      403,
    );
    assert.equal((await call(url, "/api/sync", undefined, headers)).status, 403);
  }
  assert.equal((await call(url, "/api/openai/chat/completions", CHAT, { "content-type": "text/plain" })).status, 415);
  assert.deepEqual(upstream.calls, []);
});

test("a key goes only to the URL that it was given for", async (t) => {
  const { url, upstream } = await demoFor(t, { env: { OPENAI_API_KEY: KEY } });
  for (const change of [{ url: `${upstream.url}/one/`, key: KEY }, { url: `${upstream.url}/two/chat/completions` }]) {
    await call(url, "/api/providers", { provider: "compatible", ...change });
    await call(url, "/api/compatible/chat/completions", CHAT);
  }
  await call(url, "/api/providers", { provider: "openai", url: `${upstream.url}/three` });
  upstream.respond = (response) => response.writeHead(307, { location: `${upstream.url}/four` }).end();
  assert.equal((await call(url, "/api/openai/chat/completions", CHAT)).status, 502);
  assert.deepEqual(
    upstream.calls.map(({ path, headers }) => [path, headers.authorization]),
    [
      ["/one/chat/completions", `Bearer ${KEY}`],
      ["/two/chat/completions", undefined],
      ["/v1/chat/completions", `Bearer ${KEY}`],
    ],
  );
});

test("an answer is passed on as it arrives, and hanging up ends the provider's call", async (t) => {
  const { url, upstream } = await demoFor(t, { env: { OPENAI_API_KEY: KEY } });
  let ended;
  upstream.respond = (response) => {
    ended = once(response, "close");
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: first\n\n");
  };
  const response = await open(url, "/api/openai/chat/completions", CHAT);
  assert.equal(String((await once(response, "data"))[0]), "data: first\n\n");
  response.destroy();
  await ended;
});

test("bad input is refused by name, and only the page and Kedge's binary files are served", async (t) => {
  const { url } = await demoFor(t, { env: { OPENAI_API_KEY: KEY } });
  const refused = [
    ["/api/providers", "{", 400, /not valid JSON/],
    ["/api/providers", { provider: "other" }, 404, /anthropic, openai, compatible/],
    ["/api/providers", { provider: "anthropic", key: "two words" }, 400, /without spaces/],
    ["/api/providers", { provider: "compatible", url: "localhost:11434" }, 400, /http or https/],
    ["/api/openai/files", CHAT, 404, /Only \/chat\/completions/],
    ["/package.json", undefined, 404, /nothing/],
    ["/assets/../package.json", undefined, 404, /nothing/],
  ];
  for (const [path, body, status, message] of refused) {
    const answer = await call(url, path, body);
    assert.equal(answer.status, status, path);
    assert.match(answer.body, message);
  }
});

test("the command prints its address, and names a port that is in use", async (t) => {
  const start = (port) => spawn(process.execPath, ["examples/chat/server.mjs", "--port", port], { cwd: root });
  const first = start("0");
  t.after(() => first.kill());
  const url = String((await once(first.stdout, "data"))[0]).match(/http\S+/)[0];
  assert.match((await call(url, "/")).body, /<title>Kedge/);
  assert.match(await text(start(new URL(url).port).stderr), /port is in use/);
});
