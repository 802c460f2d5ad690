// A vault in Chromium when the browser is killed, the quota runs out, tabs race, or a file will not load.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchChromium, serve } from "../support/browser.mjs";
import { scratchFolder } from "../support/scratch.mjs";

const KILLS = Number(process.env.KEDGE_BROWSER_KILLS ?? 3);

/** Paths that end with this are answered with 503. */
let blocked;
let server, browser;
const handle = (request, response) => blocked && request.url.endsWith(blocked) && response.writeHead(503).end();

before(async () => {
  [server, browser] = await Promise.all([serve({ handle }), launchChromium({ profile: scratchFolder() })]);
});
after(async () => {
  await browser?.close();
  await server?.close();
});

/** A new tab, and a handle on tests/browser/chatter.mjs in it. */
async function newTab(context = browser, { url } = server) {
  const page = await context.newPage();
  await page.goto(url);
  return { page, app: await page.evaluateHandle(() => import("/tests/browser/chatter.mjs")) };
}
const call = ({ app }, name, ...args) => app.evaluate((app, [name, args]) => app[name](...args), [name, args]);

test("a browser killed in the middle of writes loses none that was acknowledged", async (t) => {
  const [profile, acknowledged] = [scratchFolder(), []];
  for (let round = 0; round <= KILLS; round++) {
    const context = await launchChromium({ profile });
    t.after(() => context.close());
    const tab = await newTab(context);
    await call(tab, "open", "killed");
    const notes = await call(tab, "said", "notes");
    assert.deepEqual(
      acknowledged.filter((note) => !notes.includes(note)),
      [],
    );
    assert.equal(new Set(notes).size, notes.length);
    await call(tab, "audit");
    assert.deepEqual(await call(tab, "errors"), []);
    if (round === KILLS) return context.close();

    const devtools = await context.browser().newBrowserCDPSession();
    const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
    const closed = new Promise((resolve) => context.once("close", resolve));
    const last = acknowledged.length + 3 + (round % 4);
    // Playwright gives the browser a process group, so this ends the processes under it too.
    const kill = () => process.kill(-processInfo.find(({ type }) => type === "browser").id, "SIGKILL");
    await tab.page.exposeFunction("acknowledge", (note) => {
      if (acknowledged.push(note) === last) setTimeout(kill, (round * 7) % 20);
    });
    await assert.rejects(call(tab, "writeForever", "notes", `Round ${round}`), /closed|crashed/);
    await closed;
  }
});

test("with the quota full a write is refused, the chat goes on, and nothing stored is harmed", async (t) => {
  // An origin of its own, since Chromium remembers for a while how much room one had.
  const other = await serve();
  t.after(() => other.close());
  const tab = await newTab(browser, other);
  const devtools = await browser.newCDPSession(tab.page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: other.url, quotaSize: 2 ** 19 });
  await call(tab, "open", "full");
  await call(tab, "say", "early", "The spare anchor is in the boathouse.");
  const { stored, code } = await call(tab, "fill", "filler");
  assert.equal(code, "store_full");

  const long = await call(tab, "noise");
  assert.ok((await call(tab, "say", "late", long)).includes(long));
  assert.deepEqual([...new Set(await call(tab, "errors"))], ["store_full"]);
  assert.equal((await call(tab, "said", "filler")).length, stored);

  await devtools.send("Storage.overrideQuotaForOrigin", { origin: other.url });
  await call(tab, "say", "after", "There is room again.");
  await call(tab, "open", "full");
  assert.deepEqual(await call(tab, "said", "after"), ["There is room again.", "Noted."]);
  assert.deepEqual(await call(tab, "said", "early"), ["The spare anchor is in the boathouse.", "Noted."]);
  await call(tab, "audit");
  await tab.page.close();
});

test("four tabs that race to make a vault, chat and forget all end with the same one", async () => {
  const tabs = await Promise.all([1, 2, 3, 4].map(() => newTab()));
  await Promise.all(
    tabs.map(async (tab, nth) => {
      await call(tab, "open", "raced");
      await call(tab, "say", `gone ${nth}`, `Mooring ${nth} is a secret.`);
      await call(tab, "say", `kept ${nth}`, `Mooring ${nth} is free.`);
      await call(tab, "forget", `gone ${nth}`);
    }),
  );
  for (const tab of tabs) {
    assert.deepEqual(
      (await call(tab, "recall", "mooring")).filter((text) => text !== "Noted.").sort(),
      tabs.map((_, nth) => `Mooring ${nth} is free.`),
    );
    await call(tab, "audit");
    assert.deepEqual(await call(tab, "errors"), []);
    await tab.page.close();
  }
});

/** A tab that cannot load `file` until the test says so. */
function tabWithout(t, file) {
  blocked = file;
  t.after(() => (blocked = undefined));
  return newTab();
}

test("without the core, opening fails by name, and works once it loads", async (t) => {
  const tab = await tabWithout(t, "core/kedge_bg.wasm");
  await assert.rejects(call(tab, "open", "no core"), /Could not load Kedge's core module/);
  blocked = undefined;
  await call(tab, "open", "no core");
  assert.deepEqual(await call(tab, "said", "any"), []);
});

test("without the tokenizer, an OpenAI chat is estimated, and is counted exactly once it loads", async (t) => {
  const tab = await tabWithout(t, "openai/kedge_bg.wasm");
  await call(tab, "open", "no tokenizer");
  assert.match(await call(tab, "say", "first", "Hello there.", "gpt-4o"), /Hello there/);
  assert.equal(await call(tab, "isExact"), false);
  assert.deepEqual([...new Set(await call(tab, "errors"))], ["load_failed"]);
  blocked = undefined;
  assert.equal(await call(tab, "isExact"), true);
});

test("without the embedding table, recall goes by words, and what was stored meanwhile is found later", async (t) => {
  const tab = await tabWithout(t, "embeddings.bin");
  await call(tab, "open", "no table");
  const told = "The spare anchor is stored in the Polperro boathouse.";
  await call(tab, "say", "first", told);
  assert.equal((await call(tab, "recall", "spare anchor"))[0], told);
  assert.deepEqual([...new Set(await call(tab, "errors"))], ["load_failed"]);
  blocked = undefined;
  assert.equal((await call(tab, "recall", "spare anchor"))[0], told);
  assert.deepEqual(await call(tab, "errors"), []);
});
