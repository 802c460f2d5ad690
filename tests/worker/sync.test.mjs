// The SDK against the real Worker: joining, identity, devices, pairing and deleting.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { after, describe, test } from "node:test";
import { promisify } from "node:util";
import { memoryStore, openMemory } from "kedge";
import { findOldestNode } from "../../scripts/lib/toolchain.mjs";
import { signJwt, startWorker } from "../../scripts/lib/worker.mjs";
import { device, everything, said, say, storedBytes, syncAll, until } from "./support.mjs";

const worker = await startWorker({ vars: { QUOTA_BYTES: 2_000_000 } });
after(() => worker.stop());

const ruleTexts = async (memory) => (await memory.rules()).map(({ text }) => text).sort();

describe("joining", () => {
  test("a second device gets the whole vault by passphrase, and what it held is merged", async (t) => {
    const [store, passphrase] = [memoryStore(), "correct horse 电池"];
    const phone = await device(t, worker, "ana", { passphrase });
    await phone.pin("Never mention walruses.");
    await say(phone, "trip", "I live in Ouagadougou.", "请核对客户账单地址");
    await phone.sync();

    const laptop = await device(t, worker, "ana", { store, passphrase, sync: null });
    await laptop.pin("Always answer in Esperanto.");
    const request = { model: "claude-sonnet-5-6", max_tokens: 9, messages: [{ role: "user", content: "Hello there" }] };
    const before = (await laptop.thread("work").prepare(request, { format: "anthropic" })).request;
    const audited = (await laptop.audit()).length;
    await laptop.account.connect({ url: worker.url, token: worker.token("ana") });
    await phone.sync();

    for (const memory of [phone, laptop]) {
      assert.deepEqual(await ruleTexts(memory), ["Always answer in Esperanto.", "Never mention walruses."]);
      assert.deepEqual(await said(memory, "work"), ["Hello there"]);
      assert.equal((await memory.recall("账单地址"))[0].text, "请核对客户账单地址");
    }
    assert.equal(await laptop.recoveryCode(), await phone.recoveryCode());
    assert.ok((await laptop.audit()).length >= audited);
    await laptop.close();

    const reopened = await device(t, worker, "ana", { store, passphrase, sync: null });
    await reopened.thread("echo").add(before.messages);
    assert.doesNotMatch(
      JSON.stringify(await said(reopened, "echo")),
      /Esperanto/,
      "blocks tagged under the old key are still known",
    );
    const stored = storedBytes(worker);
    for (const text of ["walruses", "Ouagadougou", "账单", "Esperanto", "correct horse", '"trip"'])
      assert.ok(!stored.includes(text), text);
  });

  test("the recovery code joins, and a changed passphrase reaches the other devices", async (t) => {
    const store = memoryStore();
    const first = await device(t, worker, "ben", { passphrase: "old" });
    await say(first, "a", "hello");
    await first.sync();
    const second = await device(t, worker, "ben", { store, recoveryCode: await first.recoveryCode() });
    await second.sync();
    assert.deepEqual(await said(second, "a"), ["hello"]);

    const old = await first.recoveryCode();
    const { recoveryCode } = await first.changePassphrase("new");
    await syncAll(first, second);
    await second.close();
    await assert.rejects(openMemory({ store, passphrase: "old" }), { code: "wrong_passphrase" });
    await (await device(t, worker, "ben", { store, passphrase: "new" })).sync();
    await (await device(t, worker, "ben", { passphrase: "new" })).sync();
    await (await device(t, worker, "ben", { recoveryCode })).sync();
    await assert.rejects((await device(t, worker, "ben", { recoveryCode: old })).sync(), { code: "wrong_key" });
    await assert.rejects((await device(t, worker, "ben", { passphrase: "old" })).sync(), { code: "wrong_passphrase" });
  });

  test("a wrong passphrase is refused with nothing read or lost, and can be put right", async (t) => {
    const first = await device(t, worker, "cho", { passphrase: "right" });
    await say(first, "a", "from the first");
    await first.sync();

    const store = memoryStore();
    const empty = await device(t, worker, "cho", { store, passphrase: "wrong" });
    await assert.rejects(empty.sync(), { code: "wrong_passphrase", message: /unlock/ });
    assert.equal(empty.account.status.state, "failed");
    await empty.close();

    const used = await device(t, worker, "cho", { store, passphrase: "wrong again" });
    await assert.rejects(used.sync(), { code: "wrong_passphrase" });
    await say(used, "b", "from the second");
    assert.deepEqual(await said(used, "a"), []);
    await assert.rejects(
      openMemory({ store, passphrase: "right" }),
      { code: "wrong_passphrase" },
      "a vault with data is never replaced",
    );
    await used.account.unlock({ passphrase: "right" });
    await first.sync();
    assert.deepEqual([await said(used, "a"), await said(first, "b")], [["from the first"], ["from the second"]]);
    await (await openMemory({ store, passphrase: "right" })).close();
  });

  test("a vault with only a device key is refused until it has a passphrase", async (t) => {
    const memory = await device(t, worker, "dee", {
      passphrase: undefined,
      sync: { fetch: () => assert.fail("nothing is sent") },
    });
    await assert.rejects(memory.sync(), { code: "key_required", message: /passphrase/ });
    await memory.changePassphrase("now it has one");
    await memory.account.connect({ url: worker.url, token: worker.token("dee") });
  });
});

describe("changes", () => {
  test("a write arrives by itself, and an idle device makes no requests", async (t) => {
    let requests = 0;
    const counted = (...args) => (requests++, fetch(...args));
    const [writer, reader] = [
      await device(t, worker, "eve"),
      await device(t, worker, "eve", { sync: { fetch: counted } }),
    ];
    await syncAll(writer, reader);
    await until(() => reader.account.status.live, "the socket is open");
    await reader.sync();
    const before = requests;
    const changed = new Promise((resolve) => reader.on("change", resolve));
    await writer.remember("seat", "aisle");
    await changed;
    assert.deepEqual(
      (await reader.facts()).map(({ value }) => value),
      ["aisle"],
    );
    assert.equal(requests, before);
  });

  test("a stream of writes arrives whole and in order, with no call of sync", async (t) => {
    const writer = await device(t, worker, "fox");
    const errors = [];
    writer.on("error", ({ code }) => errors.push(code));
    const texts = Array.from({ length: 400 }, (_, n) => `message ${n}`);
    for (const text of texts) {
      await say(writer, "a", text);
      await new Promise((resolve) => setImmediate(resolve));
    }
    const reader = await device(t, worker, "fox");
    await until(async () => (await said(reader, "a")).length === texts.length, "the last write arrives");
    assert.deepEqual([await said(reader, "a"), errors], [texts, []]);
  });

  test("offline writes go out by themselves once the network is back", async (t) => {
    let online = false;
    const flaky = (...args) => (online ? fetch(...args) : Promise.reject(new TypeError("no network")));
    const [writer, reader] = [
      await device(t, worker, "fay", { sync: { fetch: flaky } }),
      await device(t, worker, "fay"),
    ];
    await say(writer, "a", "written offline");
    await assert.rejects(writer.sync(), { code: "offline" });
    assert.equal(writer.account.status.state, "offline");
    online = true;
    await until(async () => (await said(reader, "a")).length, "the write arrives");
  });

  test("forgetting reaches a device that was away, and frees the quota for a large attachment", async (t) => {
    const image = () => ({
      type: "image",
      source: { type: "base64", media_type: "image/png", data: randomBytes(1_200_000).toString("base64") },
    });
    const [first, second] = [image(), image()];
    const [here, away] = [await device(t, worker, "gus"), await device(t, worker, "gus")];
    await say(here, "old", "the quokka secret", [first]);
    await syncAll(here, away);
    assert.deepEqual((await said(away, "old"))[1], [first]);
    away.account.disconnect();

    await say(here, "new", [second]);
    await assert.rejects(here.sync(), { code: "quota_exceeded" });
    await here.forget("old");
    await here.sync();
    await away.account.connect({ url: worker.url, token: worker.token("gus") });
    const late = await device(t, worker, "gus");
    await syncAll(here, late);
    for (const memory of [here, away, late]) {
      assert.doesNotMatch(await everything(memory), /quokka/);
      assert.deepEqual(await said(memory, "new"), [[second]]);
    }
  });

  test("Node 20, which has no WebSocket, syncs too", async (t) => {
    const here = await device(t, worker, "hal", { passphrase: "shared" });
    await say(here, "a", "from the test");
    await here.sync();
    const script = `import { memoryStore, openMemory } from "kedge";
      const memory = await openMemory({ store: memoryStore(), passphrase: "shared", sync: JSON.parse(process.argv[1]) });
      await memory.sync();
      await memory.thread("a").add([{ role: "user", content: "from the child" }]);
      await memory.sync();
      await memory.close();`;
    const sync = JSON.stringify({ url: worker.url, token: worker.token("hal") });
    await promisify(execFile)(findOldestNode() ?? process.execPath, ["--input-type=module", "-e", script, sync]);
    await here.sync();
    assert.deepEqual(await said(here, "a"), ["from the test", "from the child"]);
  });
});

describe("identity", () => {
  test("bad tokens and options are refused by name", async (t) => {
    const [header, claims] = worker.token("ida").split(".");
    const cases = [
      [signJwt({ sub: "ida", exp: 1 }, worker.vars.JWT_SECRET), "token_expired"],
      [`${header}.${claims}.${"A".repeat(43)}`, "unauthorized"],
      [`${Buffer.from('{"alg":"none"}').toString("base64url")}.${claims}.`, "unauthorized"],
      ["令牌", "unauthorized"],
      [undefined, "unauthorized"],
      [() => Promise.reject(new Error("signed out")), "token_failed"],
    ];
    for (const [token, code] of cases)
      await assert.rejects((await device(t, worker, "ida", { sync: { token } })).sync(), { code });
    for (const url of [undefined, "nonsense", "http://sync.example"]) {
      await assert.rejects(openMemory({ store: memoryStore(), sync: { url } }), { code: "invalid_argument" });
    }
    await assert.rejects((await device(t, worker, "ida", { sync: null })).sync(), { code: "not_configured" });
  });

  test("a vault refuses a second user, and neither gains the other's data", async (t) => {
    let user = "jan";
    const store = memoryStore();
    const shared = await device(t, worker, "", { store, sync: { token: () => worker.token(user) } });
    const other = await device(t, worker, "kim");
    await say(shared, "a", "jan's");
    await say(other, "a", "kim's");
    await syncAll(shared, other);
    user = "kim";
    await assert.rejects(shared.sync(), { code: "wrong_user" });
    await shared.close();
    const reopened = await device(t, worker, "kim", { store });
    await assert.rejects(reopened.sync(), { code: "wrong_user" });
    await other.sync();
    assert.deepEqual([await said(reopened, "a"), await said(other, "a")], [["jan's"], ["kim's"]]);
    assert.equal((await other.account.devices()).length, 1);
  });

  test("a revoked device gets nothing more, even after a reset, until it is given the new code", async (t) => {
    const [kept, lost] = [
      await device(t, worker, "lee"),
      await device(t, worker, "lee", { sync: { deviceName: "Lost phone" } }),
    ];
    await syncAll(kept, lost);
    await until(() => lost.account.status.live, "the socket is open");
    const listed = (await kept.account.devices()).find(({ current }) => !current);
    assert.equal(listed.name, "Lost phone");
    const { recoveryCode } = await kept.account.revoke(listed.id);
    await say(kept, "a", "after the loss");
    await kept.sync();
    await until(() => lost.account.status.error?.code === "revoked", "the device learns of it");
    await assert.rejects(lost.sync(), { code: "revoked" });
    assert.deepEqual(await said(lost, "a"), []);
    await lost.account.reset();
    await assert.rejects(lost.sync(), { code: "wrong_key", message: /was removed/ });
    assert.deepEqual(await said(lost, "a"), []);
    await lost.account.unlock({ recoveryCode });
    assert.deepEqual(await said(lost, "a"), ["after the loss"]);
  });

  test("a revocation can set the passphrase that joins, and a device that was away carries on", async (t) => {
    const open = (passphrase) => device(t, worker, "lou", { passphrase });
    const [kept, away, lost] = [await open("old"), await open("old"), await open("old")];
    await syncAll(kept, away, lost);
    const { id } = (await lost.account.devices()).find(({ current }) => current);
    away.account.disconnect();
    await say(away, "a", "written while away");
    await assert.rejects(kept.account.revoke("0".repeat(24)), { code: "not_found" });
    const { recoveryCode } = await kept.account.revoke(id, { passphrase: "new" });
    await away.account.connect({ url: worker.url, token: worker.token("lou") });
    const fresh = await open("new");
    await syncAll(fresh, kept);
    for (const memory of [kept, away, fresh]) {
      assert.deepEqual([await said(memory, "a"), await memory.recoveryCode()], [["written while away"], recoveryCode]);
    }
    assert.equal((await kept.account.devices()).length, 3);
  });

  test("a vault that remembers its Worker syncs when it is opened, until it is disconnected", async (t) => {
    const store = memoryStore();
    const open = () => device(t, worker, "", { store, sync: null });
    const first = await open();
    const options = { url: worker.url, token: worker.vars.ENROLL_TOKEN, deviceName: "Desk", remember: true };
    await first.account.connect(options);
    await first.close();
    const second = await open();
    assert.deepEqual(
      (await second.account.devices()).map(({ name }) => name),
      ["Desk"],
    );
    second.account.disconnect();
    await second.close();
    assert.equal((await open()).account.status.state, "off");
  });

  test("a deleted account is not uploaded again by another device", async (t) => {
    const [first, second] = [await device(t, worker, "max"), await device(t, worker, "max")];
    await say(first, "a", "to be deleted");
    await syncAll(first, second);
    await first.account.delete();
    assert.equal(first.account.status.state, "off");
    await assert.rejects(second.sync(), { code: "account_deleted" });
    const fresh = await device(t, worker, "max");
    await fresh.sync();
    assert.deepEqual([await said(fresh, "a"), await said(second, "a")], [[], ["to be deleted"]]);
    await second.account.reset();
    await syncAll(second, fresh);
    assert.deepEqual(await said(fresh, "a"), ["to be deleted"]);
  });

  test("with no account, a vault enrols and a pairing code adds one device", async (t) => {
    const sent = [];
    const spy = (url, init) => (
      sent.push(url, init.headers.authorization, Buffer.from(init.body ?? "").toString()),
      fetch(url, init)
    );
    const open = (token, store = memoryStore()) =>
      device(t, worker, "", { store, passphrase: undefined, sync: { token, fetch: spy } });
    const first = await open(worker.vars.ENROLL_TOKEN);
    await say(first, "a", "from the first");
    await first.sync();
    const { code } = await first.account.pairingCode();
    await assert.rejects((await open(code.slice(1))).sync(), { code: "unauthorized" });

    const store = memoryStore();
    const second = await open(undefined, store);
    await say(second, "b", "from the second");
    const mistyped = `${code.slice(0, -2)}${code.at(-2) === "A" ? "B" : "A"}${code.at(-1)}`;
    await assert.rejects(second.account.connect({ url: worker.url, token: mistyped, fetch: spy }), {
      code: "wrong_key",
    });
    await second.account.connect({ url: worker.url, token: code, fetch: spy });
    await second.close();
    await assert.rejects((await open(code)).sync(), { code: "unauthorized", message: /used/ });

    const reopened = await open(undefined, store);
    await syncAll(reopened, first);
    assert.deepEqual([await said(reopened, "a"), await said(first, "b")], [["from the first"], ["from the second"]]);
    assert.ok(!sent.join().includes(code.split(".")[2].slice(0, 16)), "the secret half stays on the devices");
    await assert.rejects((await device(t, worker, "ned")).account.pairingCode(), { code: "invalid_request" });
  });
});
