// The Worker's front, over plain HTTP: identity, sessions, origins, guards and metrics.
import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { after, test } from "node:test";
import { signJwt, startWorker } from "../../scripts/lib/worker.mjs";
import { serve } from "../support/browser.mjs";
import { call, signIn, vaultFiles } from "./support.mjs";

const pairs = {
  RS256: generateKeyPairSync("rsa", { modulusLength: 2048 }),
  ES256: generateKeyPairSync("ec", { namedCurve: "P-256" }),
};
const keys = Object.entries(pairs).map(([alg, pair]) => ({
  ...pair.publicKey.export({ format: "jwk" }),
  kid: alg,
  alg,
}));
let keyFetches = 0;
const provider = await serve({ handle: (_, response) => ++keyFetches && response.end(JSON.stringify({ keys })) });

const METRICS_TOKEN = "m".repeat(32);
const limits = { RATE_LIMIT: 10, BODY_LIMIT_BYTES: 100_000 };
const identity = { JWKS_URL: provider.url, JWT_ISSUER: "https://id.example", JWT_AUDIENCE: "app" };
const worker = await startWorker({
  vars: { ...identity, ...limits, METRICS_TOKEN, ALLOWED_ORIGINS: "https://app.example" },
});
after(() => Promise.all([worker.stop(), provider.close()]));

const claims = (sub, more) => ({ sub, exp: Date.now() / 1000 + 3600, iss: identity.JWT_ISSUER, aud: "app", ...more });
const token = (sub, more) => signJwt(claims(sub, more), worker.vars.JWT_SECRET);
const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

function providerToken(alg, payload, { key = pairs[alg].privateKey, kid = alg } = {}) {
  const signed = `${part({ alg, kid })}.${part(payload)}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), { key, dsaEncoding: "ieee-p1363" }).toString("base64url")}`;
}

test("a request without valid credentials is refused by name, and no Durable Object is made", async () => {
  const [header, , signature] = token("alice").split(".");
  const stranger = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
  const refused = [
    undefined,
    "no token at all",
    "k1.AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
    `${header}.${part(claims("bob"))}.${signature}`,
    `${part({ alg: "none" })}.${part(claims("alice"))}.`,
    signJwt(claims("alice"), "another secret"),
    providerToken("ES256", claims("alice"), { key: stranger }),
    providerToken("ES256", claims("alice"), { kid: "unknown" }),
    providerToken("RS256", claims("alice", { aud: "another app" })),
    providerToken("RS256", claims("alice", { iss: "https://other.example" })),
  ];
  for (const bad of refused) {
    assert.deepEqual((await signIn(worker, bad)).refusal, [401, "unauthorized"], bad);
    assert.deepEqual((await call(worker, "/v1/devices", { token: bad })).refusal, [401, "unauthorized"], bad);
  }
  assert.deepEqual((await signIn(worker, token("alice", { exp: 1 }))).refusal, [401, "token_expired"]);
  assert.deepEqual((await call(worker, "/v1/live")).refusal, [401, "unauthorized"]);
  assert.deepEqual((await call(worker, "/elsewhere")).refusal, [404, "not_found"]);
  assert.deepEqual(vaultFiles(worker), []);
});

test("HS256, RS256 and ES256 tokens reach one account, and the provider's keys are cached", async () => {
  const first = await signIn(worker, token("carol"));
  const before = keyFetches;
  for (const alg of Object.keys(pairs)) {
    assert.equal((await signIn(worker, providerToken(alg, claims("carol")))).json.user, first.json.user);
  }
  assert.equal(keyFetches, before);
  const { devices } = (await call(worker, "/v1/devices", { token: first.json.session })).json;
  assert.deepEqual(
    devices.map((device) => device.name),
    ["测试", "测试", "测试"],
  );
  assert.notDeepEqual(vaultFiles(worker), []);

  const other = (await signIn(worker, token("dave"))).json;
  const revoke = { method: "DELETE", token: other.session };
  assert.deepEqual((await call(worker, `/v1/devices/${first.json.device}`, revoke)).refusal, [404, "not_found"]);
});

test("a session can travel in a cookie that scripts cannot read", async () => {
  const { response, json } = await signIn(worker, token("erin"), { cookie: true });
  const [cookie, ...attributes] = response.headers.get("set-cookie").split("; ");
  assert.equal(json.session, null);
  assert.deepEqual(attributes, ["Max-Age=3600", "Path=/", "HttpOnly", "Secure", "SameSite=Strict"]);
  const listed = await call(worker, `/v1/devices?device=${json.device}`, { headers: { cookie: `a=b; ${cookie}` } });
  assert.equal(listed.json.devices.length, 1);
});

test("only allowed origins are served", async () => {
  const { session } = (await signIn(worker, token("frank"))).json;
  const from = (origin) => call(worker, "/v1/devices", { token: session, headers: { origin } });
  const allowed = await from("https://app.example");
  assert.deepEqual(
    [allowed.response.status, allowed.response.headers.get("access-control-allow-origin")],
    [200, "https://app.example"],
  );
  assert.deepEqual((await from("https://app.example.net")).refusal, [403, "origin_refused"]);
});

test("the body limit, a newer protocol and the rate limit each give a 4xx", async () => {
  const { session } = (await signIn(worker, token("grace"))).json;
  const post = (body) => call(worker, "/v1/log", { token: session, body });
  assert.deepEqual((await post(new Uint8Array(100_001))).refusal, [413, "too_large"]);
  assert.deepEqual((await post(Uint8Array.of(3, 0))).refusal, [400, "newer_version"]);
  assert.deepEqual((await post(Uint8Array.of(1, 0))).refusal, [400, "damaged"]);
  const burst = await Promise.all(Array.from({ length: 20 }, () => call(worker, "/v1/devices", { token: session })));
  const limited = burst.find(({ refusal }) => refusal);
  assert.deepEqual([...limited.refusal, limited.response.headers.get("retry-after")], [429, "rate_limited", "5"]);
  assert.equal((await signIn(worker, token("heidi"))).response.status, 200);
});

test("metrics need their own token", async () => {
  assert.deepEqual((await call(worker, "/metrics", { token: token("alice") })).refusal, [401, "unauthorized"]);
  const response = await fetch(`${worker.url}/metrics`, { headers: { authorization: `Bearer ${METRICS_TOKEN}` } });
  const text = await response.text();
  assert.match(text, /^kedge_worker_requests_total\{route="log",status="413"\} 1$/m);
  assert.match(text, /^kedge_worker_requests_total\{route="session",status="401"\} 11$/m);
  assert.match(text, /^kedge_worker_rows_written_total [1-9]\d*$/m);
  for (const line of text.trimEnd().split("\n")) assert.match(line, /^(# (HELP|TYPE) \w+ .+|\w+(\{.+\})? [\d.]+)$/);
});

test("with no secrets the Worker refuses everything and says what to set", async (t) => {
  const bare = await startWorker({ vars: { JWT_SECRET: "", SESSION_SECRET: "", ENROLL_TOKEN: "" } });
  t.after(() => bare.stop());
  const { refusal, json } = await signIn(bare, bare.token("alice"));
  assert.deepEqual(refusal, [503, "not_configured"]);
  assert.match(json.error.message, /SESSION_SECRET.*JWT_SECRET.*wrangler secret put/);
});

test("a session token as Clerk makes them, with `azp` and no `aud`, signs in from the app's origin only", async (t) => {
  const vars = { ...identity, JWT_AUDIENCE: "", JWT_AUTHORIZED_PARTIES: "https://app.example" };
  const clerk = await startWorker({ vars });
  t.after(() => clerk.stop());
  const from = (azp) => signIn(clerk, providerToken("RS256", claims("user_1", { aud: undefined, sid: "sess_1", azp })));
  assert.equal((await from("https://app.example")).response.status, 200);
  assert.deepEqual((await from("https://other.example")).refusal, [401, "unauthorized"]);
});
