import assert from "node:assert/strict";
import { test } from "node:test";
import { startWorker } from "../../scripts/lib/worker.mjs";
import { device, say } from "../worker/support.mjs";
import { connect, kedge, newVault } from "./support.mjs";

test("a client of each protocol version lists the tools, keeps to its scope and reads the profile", async (t) => {
  const vault = newVault();
  const [older, newer] = await Promise.all([
    connect(t, vault),
    connect(t, vault, { protocol: "2026-07-28", args: ["--scope", "work"] }),
  ]);
  assert.deepEqual(
    [older, newer].map(({ client }) => client.getNegotiatedProtocolVersion()),
    ["2025-11-25", "2026-07-28"],
  );
  for (const { client, call } of [older, newer]) {
    const { tools } = await client.listTools();
    assert.deepEqual(Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema.required])), {
      search_memory: ["query"],
      remember: ["text"],
      forget: ["id"],
    });
    assert.equal((await client.listResources()).resources[0].uri, "kedge://profile");
    await assert.rejects(call("remember", {}), /needs the argument text/);
  }
  const { id } = JSON.parse((await newer.call("remember", { text: "User deploys on Thursdays." })).match(/{.*/)[0]);
  assert.match(await newer.profile(), /User deploys on Thursdays/);
  assert.equal(await older.profile(), "");
  await assert.rejects(older.call("forget", { id }), /no statement or message/);
  await newer.call("forget", { id });
  assert.equal(await newer.profile(), "");
});

test("two clients on one vault and a third paired through the Worker find what the others stored", async (t) => {
  const worker = await startWorker();
  t.after(() => worker.stop());
  const browser = await device(t, worker, "", { sync: { token: worker.vars.ENROLL_TOKEN } });
  await say(browser, "garden", "I planted quinces along the fence.");
  const [desk, laptop] = [newVault(), newVault("another passphrase")];

  const refused = await kedge(desk, "pair", "mistyped", "--url", worker.url);
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /\nkedge: .*new pairing code.*\n$/);
  for (const vault of [desk, laptop]) {
    const paired = await kedge(vault, "pair", (await browser.account.pairingCode()).code, "--url", worker.url);
    assert.match(paired.stderr, /Paired\. The vault holds 1 chat,/);
  }

  // A live connection to the Worker must not keep the server running once its input has ended.
  assert.deepEqual(await kedge(desk, "mcp"), { status: 0, stdout: "", stderr: "" });

  const clients = await Promise.all([desk, desk, laptop].map((vault) => connect(t, vault)));
  const hobbies = [
    ["oboe", "origami", "orchids"],
    ["kayak", "kimchi", "knitting"],
    ["pottery", "poker", "parkour"],
  ];
  const sentence = (hobby) => `User has taken up ${hobby}.`;
  await Promise.all(
    clients.flatMap(({ call }, nth) => hobbies[nth].map((hobby) => call("remember", { text: sentence(hobby) }))),
  );
  for (const { call } of clients) {
    for (const hobby of hobbies.flat()) {
      assert.equal((await call("search_memory", { query: hobby })).split(sentence(hobby)).length, 2, hobby);
    }
    assert.match(await call("search_memory", { query: "quinces" }), /along the fence/);
  }
  const [, id] = (await clients[2].call("search_memory", { query: "oboe" })).match(/"id":"(.*?)"/);
  await clients[2].call("forget", { id });
  assert.doesNotMatch(await clients[0].call("search_memory", { query: "oboe" }), /oboe/);
  await browser.sync();
  assert.equal((await browser.statements()).filter(({ byModel }) => byModel).length, 8);

  await worker.stop();
  await clients[0].call("remember", { text: sentence("fencing") });
  const offline = await kedge(desk, "search", "fencing");
  assert.deepEqual([offline.status, /taken up fencing/.test(offline.stdout)], [0, true]);
  assert.match(offline.stderr, /^kedge: Not synced: .*\n$/);
});
