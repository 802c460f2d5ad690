import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchChromium, serve } from "../support/browser.mjs";
import { conformance } from "kedge/conformance";

let server, browser, page;

async function newTab() {
  const tab = await browser.newPage();
  await tab.goto(server.url);
  await tab.evaluate(async () => {
    Object.assign(window, await import("/dist/sdk/stores/indexeddb.js"), await import("/dist/sdk/conformance.js"));
    window.settle = (request) =>
      new Promise((resolve, reject) =>
        Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
      );
    window.failure = (promise) =>
      promise.then(
        () => "no failure",
        (error) => `${error.code}: ${error.message}`,
      );
  });
  return tab;
}

before(async () => {
  [server, browser] = await Promise.all([serve(), launchChromium()]);
  page = await newTab();
});
after(() => Promise.all([browser?.close(), server?.close()]));

// First, because Chromium caches how much room is left once it has written.
test("a write past the quota is store_full and changes nothing", async () => {
  const devtools = await browser.newCDPSession(page);
  const other = await serve();
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: other.url, quotaSize: 2 ** 20 });
  const tab = await browser.newPage();
  await tab.goto(other.url);
  const outcome = await tab.evaluate(async () => {
    const store = (await import("/dist/sdk/stores/indexeddb.js")).indexedDbStore("full");
    await store.write([["a", Uint8Array.of(1)]]);
    const noise = new Uint8Array(2 ** 22).map(() => Math.random() * 256);
    const error = await store
      .write([
        ["a", Uint8Array.of(2)],
        ["b", noise],
      ])
      .catch((error) => error);
    return [error?.code, (await store.read(["a", "b"])).map((value) => value?.[0])];
  });
  await Promise.all([tab.close(), other.close()]);
  assert.deepEqual(outcome, ["store_full", [1, undefined]]);
});

for (const name of Object.keys(conformance)) {
  test(`indexedDbStore ${name}`, () =>
    page.evaluate((name) => window.conformance[name](() => window.indexedDbStore(name)), name));
}

test("a connection that died without notice is opened again after its first error", async () => {
  const outcome = await page.evaluate(async () => {
    const store = window.indexedDbStore("dead");
    await store.write([["a", Uint8Array.of(1)]]);
    const { transaction } = IDBDatabase.prototype;
    const seen = [];
    IDBDatabase.prototype.transaction = function (...given) {
      seen.push(this);
      if (this === seen[0]) throw new DOMException("The connection was lost", "UnknownError");
      return transaction.apply(this, given);
    };
    const first = await window.failure(store.read(["a"]));
    const [value] = await store.read(["a"]).finally(() => (IDBDatabase.prototype.transaction = transaction));
    return [first.split(":")[0], value[0]];
  });
  assert.deepEqual(outcome, ["store_failed", 1]);
});

test("writes are strictly durable, a view is stored alone, and the device key cannot be exported", async () => {
  const seen = await page.evaluate(async () => {
    const { transaction } = IDBDatabase.prototype;
    let last;
    IDBDatabase.prototype.transaction = function (...args) {
      return (last = transaction.apply(this, args));
    };
    const store = window.indexedDbStore("inspected");
    await store.deviceKey();
    await store.write([["view", new Uint8Array(100).subarray(0, 3)]]);
    IDBDatabase.prototype.transaction = transaction;
    const database = await window.settle(indexedDB.open("kedge:inspected"));
    const [key, view] = await window.settle(database.transaction("records").objectStore("records").getAll());
    return [last.durability, view.buffer.byteLength, key.extractable, typeof (await store.persist())];
  });
  assert.deepEqual(seen, ["strict", 3, false, "boolean"]);
});

test("a write that fails part of the way changes nothing", async () => {
  const [error, value] = await page.evaluate(async () => {
    const store = window.indexedDbStore("partial");
    const error = await window.failure(
      store.write([
        ["a", Uint8Array.of(1)],
        [undefined, Uint8Array.of(2)],
      ]),
    );
    return [error, (await store.read(["a"]))[0]];
  });
  assert.match(error, /^store_failed/);
  assert.equal(value, undefined);
});

test("a database deleted while in use fails that work, and the next finds it empty", async () => {
  const [error, values] = await page.evaluate(async () => {
    const store = window.indexedDbStore("deleted");
    const work = store.exclusive(async () => {
      await store.write([["a", Uint8Array.of(1)]]);
      await window.settle(indexedDB.deleteDatabase("kedge:deleted"));
      await store.write([["b", Uint8Array.of(2)]]);
    });
    return [await window.failure(work), await store.exclusive(() => store.read(["a", "b"]))];
  });
  assert.match(error, /^store_failed.*deleted while in use/);
  assert.deepEqual(values, [undefined, undefined]);
});

test("an upgrade by a later version is not blocked, and the records still open", async () => {
  const value = await page.evaluate(async () => {
    const store = window.indexedDbStore("upgraded");
    await store.exclusive(() => store.write([["a", Uint8Array.of(7)]]));
    await window.settle(indexedDB.open("kedge:upgraded", 2));
    return (await store.exclusive(() => store.read(["a"])))[0][0];
  });
  assert.equal(value, 7);
});

test("four tabs lose none of each other's writes, and a closed tab frees the lock", async () => {
  const tabs = [page, await newTab(), await newTab(), await newTab()];
  const holder = await newTab();
  await holder.evaluate(
    () => new Promise((held) => window.indexedDbStore("tabs").exclusive(() => new Promise(() => held()))),
  );
  const counting = tabs.map((tab) =>
    tab.evaluate(async () => {
      const store = window.indexedDbStore("tabs");
      let count;
      for (let i = 0; i < 15; i++) {
        await store.exclusive(async () => {
          count = ((await store.read(["count"]))[0]?.[0] ?? 0) + 1;
          await store.write([["count", Uint8Array.of(count)]]);
        });
      }
      return count;
    }),
  );
  await holder.close();
  assert.equal(Math.max(...(await Promise.all(counting))), 60);
});

test("a module that fails to load is load_failed, and is fetched again on the next call", async () => {
  const tab = await newTab();
  await tab.route("**/*.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  const read = () => tab.evaluate(() => window.failure(window.indexedDbStore("blocked").read(["a"])));
  assert.match(await read(), /^load_failed.*core module.*503/);
  assert.equal(await read(), "no failure");
});
