// The tests run in order, on one vault. The Firefox build is here too, since two builds must not run at once.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { buildExtension } from "../../scripts/lib/extension.mjs";
import { launchFirefox, root, serve } from "../support/browser.mjs";
import { chipOf, composerOf, grantedCopy, launch, mockPage, send, type, until } from "./harness.mjs";

const SITES = {
  Claude: "https://claude.ai/new",
  ChatGPT: "https://chatgpt.com/",
  Gemini: "https://gemini.google.com/app",
  DeepSeek: "https://chat.deepseek.com/",
};
const OWN = "https://chat.example/";
/** Long enough for the page to have been read twice and recorded. */
const REST_MS = 1800;
let built, kedge;

before(async () => {
  built = buildExtension("chrome", "build");
  kedge = await launch(
    built,
    [...Object.values(SITES), OWN].map((url) => `${new URL(url).origin}/*`),
  );
});
after(() => kedge?.close());

async function visit(t, url, badge = /^on/) {
  const page = await kedge.context.newPage();
  t.after(() => page.close());
  await page.goto(url);
  if (badge) await until(async () => badge.test(await kedge.badge(page)), `the badge ${badge}`);
  return page;
}
const everything = () =>
  kedge.memory(async (memory) => new TextDecoder().decode(await memory.export({ plaintext: true })));
const threadOf = (page) =>
  kedge.memory(
    async (memory, chat) => (await memory.threads()).find(({ id }) => id.endsWith(`:${chat}`))?.id,
    page.url().split("/").at(-1),
  );
async function stored(page, count) {
  const read = async () =>
    kedge.memory(
      async (memory, id) => (id ? (await memory.thread(id).messages()).map(({ content }) => content) : []),
      await threadOf(page),
    );
  await until(async () => (await read()).length === count, `${count} stored messages`);
  return read();
}

/** Sends a message that is given `expected`. A busy machine can miss the deadline, which is then tried again. */
async function sendWith(page, text, expected, press) {
  for (let tries = 0; ; tries++) {
    await type(page, text, /Kedge adds/);
    const sent = await send(page, press);
    if (sent !== text || tries === 3) return (assert.match(sent, expected), sent);
    await page.goto(Object.values(SITES).find((url) => url.startsWith(new URL(page.url()).origin)) ?? OWN);
  }
}

test("it is off until a site is turned on, and is installed with no site's permission", async (t) => {
  const manifest = JSON.parse(readFileSync(join(built, "manifest.json"), "utf8"));
  assert.deepEqual(
    [manifest.host_permissions, manifest.content_scripts, manifest.externally_connectable, manifest.incognito],
    [undefined, undefined, undefined, "not_allowed"],
  );
  const page = await visit(t, SITES.Claude, null);
  await composerOf(page).fill("I live in Nowhere.");
  await send(page);
  await sleep(REST_MS);
  assert.deepEqual([page.frames().length, await kedge.memory((memory) => memory.threads())], [1, []]);
  await page.close();
  for (const name of Object.keys(SITES)) {
    await kedge.popup.getByRole("button", { name: `Turn on: ${name}` }).click();
    await kedge.popup.getByRole("button", { name: `Turn off: ${name}` }).waitFor();
  }
});

test("what is taught on one site is used on the others, and only the user's words are stored", async (t) => {
  const claude = await visit(t, SITES.Claude);
  const lesson = "I'm allergic to walnuts. From now on, in all my chats, never use emoji.";
  await type(claude, lesson);
  await send(claude);
  assert.deepEqual(await stored(claude, 2), [lesson, "Understood, reply 1."]);
  for (const name of Object.keys(SITES)) {
    const [page, question] = [await visit(t, SITES[name]), `Could I eat a walnut cake, ${name}?`];
    const press = name === "ChatGPT" ? () => page.getByTestId("send-button").click() : undefined;
    const sent = await sendWith(
      page,
      question,
      /\[Kedge memory[^]*allergic to walnuts[^]*\[Kedge rules[^]*emoji[^]*\[\/Kedge\]$/,
      press,
    );
    assert.ok(sent.startsWith(`${question}\n`));
    assert.deepEqual(await stored(page, 2), [question, "Understood, reply 1."]);
    assert.equal(await page.evaluate(() => window.sent.length), 1);
    await kedge.memory((memory, id) => memory.forget(id), await threadOf(page));
  }
});

test("the chip shows each addition and can remove it, and the page sees none before the message is sent", async (t) => {
  const page = await visit(t, SITES.DeepSeek);
  const chip = await type(page, "Is walnut oil safe for me?", /Kedge adds/);
  await chip.getByRole("button", { name: /Kedge adds/ }).click();
  await chip.getByRole("checkbox", { name: /^Rule/ }).uncheck();
  assert.doesNotMatch(
    await page.evaluate(() => document.documentElement.innerText + document.querySelector("textarea").value),
    /allergic|emoji/,
  );
  assert.deepEqual(
    await page.evaluate(async () => [
      document.querySelector("iframe"),
      await indexedDB.databases(),
      typeof globalThis.chrome?.runtime,
    ]),
    [null, [], "undefined"],
  );
  await composerOf(page).click();
  assert.doesNotMatch(await send(page), /Kedge rules/);
});

test("events that the page makes start no recall and get no additions", async (t) => {
  const page = await visit(t, SITES.DeepSeek);
  await page.evaluate(() => {
    const box = document.querySelector("textarea");
    box.focus();
    document.execCommand("insertText", false, "What am I allergic to?");
    box.dispatchEvent(new InputEvent("beforeinput", { bubbles: true }));
  });
  await sleep(600);
  assert.equal(page.frames().length, 1);
  const forge = () =>
    page.evaluate(() =>
      document.querySelector("textarea").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true })),
    );
  assert.equal(await send(page, forge), "What am I allergic to?");
});

test("Enter that confirms a Pinyin candidate, and Shift+Enter, send nothing", async (t) => {
  const page = await visit(t, SITES.DeepSeek);
  await composerOf(page).click();
  const session = await kedge.context.newCDPSession(page);
  await session.send("Input.imeSetComposition", { text: "ni'hao", selectionStart: 6, selectionEnd: 6 });
  await session.send("Input.dispatchKeyEvent", {
    type: "rawKeyDown",
    key: "Enter",
    code: "Enter",
    windowsVirtualKeyCode: 229,
  });
  await session.send("Input.insertText", { text: "你好" });
  await page.keyboard.press("Shift+Enter");
  await sleep(600);
  assert.deepEqual([await page.evaluate(() => window.sent), await composerOf(page).inputValue()], [[], "你好\n"]);
});

test("edits, regenerations and in-page navigation are each recorded once", async (t) => {
  const page = await visit(t, SITES.Gemini);
  await type(page, "Name a moon of Saturn");
  await send(page);
  await stored(page, 2);
  const first = new URL(page.url()).pathname;
  await page.evaluate(() => window.regenerate("Titan is one."));
  await until(async () => (await stored(page, 2))[1] === "Titan is one.");
  await type(page, "And another?");
  await send(page);
  await stored(page, 4);
  await page.evaluate(() => window.edit(2, "How large is it?"));
  await until(async () => (await stored(page, 4))[2] === "How large is it?");

  await page.evaluate(() => window.go("/app"));
  await type(page, "Name a river of Peru");
  await send(page);
  assert.deepEqual(await stored(page, 2), ["Name a river of Peru", "Understood, reply 1."]);
  await page.evaluate((path) => window.go(path), first);
  await sleep(REST_MS);
  assert.deepEqual(await stored(page, 4), [
    "Name a moon of Saturn",
    "Titan is one.",
    "How large is it?",
    "Understood, reply 3.",
  ]);
  const records = (await everything()).split("\n").filter((line) => line.includes('"op":{"message"'));
  for (const text of ["Name a moon of Saturn", "Titan is one.", "Name a river of Peru"])
    assert.equal(records.filter((line) => line.includes(text)).length, 1);
});

test("a temporary chat, and any chat while paused, is left alone", async (t) => {
  const temporary = await visit(t, `${SITES.ChatGPT}?temporary-chat=true`, /^off.*temporary/);
  await composerOf(temporary).fill("My walnut secret is xylophone.");
  assert.equal(await send(temporary), "My walnut secret is xylophone.");

  const page = await visit(t, SITES.DeepSeek);
  await (await type(page, "My walnut secret is zeppelin.")).getByRole("button", { name: "Pause" }).click();
  await until(async () => /^off.*Paused/.test(await kedge.badge(page)));
  await composerOf(page).click();
  assert.equal(await send(page), "My walnut secret is zeppelin.");
  await sleep(REST_MS);
  await kedge.panel.evaluate(() => chrome.storage.local.set({ paused: false }));
  await until(async () => /^on/.test(await kedge.badge(page)));
  await type(page, "Back on the record");
  await send(page);
  assert.equal((await stored(page, 2))[0], "Back on the record");
  assert.equal(/xylophone|zeppelin/.exec(await everything())?.[0], undefined);
});

test("when the vault is slow or the markup has changed, the message goes out untouched and the badge says so", async (t) => {
  const page = await visit(t, SITES.DeepSeek);
  await type(page, "Are walnuts fine?", /Kedge adds/);
  await kedge.panel.evaluate(async () => {
    const names = new Set();
    const request = navigator.locks.request.bind(navigator.locks);
    navigator.locks.request = (name, ...rest) => (names.add(name), request(name, ...rest));
    await document.querySelector("kedge-inspector").memory.facts();
    const held = new Promise((resolve) => (window.release = resolve));
    await Promise.all([...names].map((name) => new Promise((granted) => request(name, () => (granted(), held)))));
  });
  assert.equal(await send(page), "Are walnuts fine?");
  await until(async () => /^!.*untouched/.test(await kedge.badge(page)));
  await kedge.panel.evaluate(() => window.release());

  const changed = await visit(t, `${SITES.Claude}?redesign`);
  await composerOf(changed).click();
  await changed.keyboard.insertText("Are walnuts fine?");
  assert.equal(await send(changed), "Are walnuts fine?");
  await until(async () => /^!.*Memory is off here/.test(await kedge.badge(changed)));
});

test("the vault survives the service worker stopping", async (t) => {
  const page = await visit(t, SITES.Claude);
  const session = await kedge.context.newCDPSession(kedge.panel);
  await session.send("ServiceWorker.enable");
  await session.send("ServiceWorker.stopAllWorkers");
  await sendWith(page, "Is a walnut tart safe for me?", /allergic to walnuts/);
});

test("a chat continues on another site from its snapshot", async (t) => {
  const thread = await kedge.memory(
    async (memory) => (await memory.threads()).find(({ title }) => title.includes("Saturn")).id,
  );
  const opening = kedge.context.waitForEvent("page");
  await kedge.ask("carry", { thread, origin: "https://claude.ai" });
  const page = await opening;
  t.after(() => page.close());
  // The first load of a tab that the extension opens comes before the test can answer it.
  await page.goto(SITES.Claude).catch(() => page.goto(SITES.Claude));
  await until(async () => /^on/.test(await kedge.badge(page)));
  await sendWith(page, "Go on", /carries on from[^]*Saturn/);
  await stored(page, 2);
  assert.equal(
    await kedge.memory(
      async (memory, id) => (await memory.threads()).find((listed) => listed.id === id).mergedFrom,
      await threadOf(page),
    ),
    thread,
  );
});

test("a site is added by pointing at it", async (t) => {
  const page = await visit(t, OWN, null);
  await composerOf(page).fill("Hello there");
  await send(page);
  await page.getByText("reply 1.").waitFor();
  await kedge.ask("enable", { origin: new URL(OWN).origin, tab: await kedge.tabOf(page), pick: true });
  for (const part of [composerOf(page), page.getByText("Hello there"), page.getByText("reply 1.")]) await part.click();
  assert.deepEqual(await stored(page, 2), ["Hello there", "Understood, reply 1."]);
  await sendWith(page, "May I have walnut bread?", /allergic to walnuts/);
  assert.ok(await chipOf(page));
});

test("the Firefox build passes web-ext lint, and remembers in Firefox", async (t) => {
  const firefoxBuild = buildExtension("firefox", "build");
  const lint = [
    "node_modules/web-ext/bin/web-ext.js",
    "lint",
    "--no-config-discovery",
    "--output",
    "json",
    "--source-dir",
    firefoxBuild,
  ];
  const report = JSON.parse(
    execFileSync("node", lint, { cwd: root, env: { ...process.env, NO_UPDATE_NOTIFIER: "1" } }),
  );
  assert.deepEqual(report.errors, []);

  // The copy starts with a loopback site turned on, since Firefox lets no test into the extension's own pages.
  const html = await mockPage();
  const server = await serve({
    handle: (_, response) => response.writeHead(200, { "content-type": "text/html" }).end(html),
  });
  const site = {
    id: "own",
    name: "Own",
    origin: server.url,
    newChat: "/",
    composer: ["#say"],
    send: ["#go-send"],
    user: [".from-user"],
    assistant: [".from-bot"],
  };
  const folder = grantedCopy(firefoxBuild, ["http://127.0.0.1/*"], { enabled: [server.url], added: [site] });
  const browser = await launchFirefox();
  t.after(async () => (await browser.close(), await server.close(), rmSync(folder, { recursive: true })));
  await browser.installExtension(folder);
  const page = await browser.newPage();
  const say = async (text) => {
    await page.goto(server.url);
    await page.type("#say", text);
    await sleep(700);
    const sent = await send(page);
    await sleep(REST_MS);
    return sent;
  };
  await until(
    async () => (await say("I'm allergic to walnuts."), /allergic/.test(await say("Is walnut cake fine?"))),
    "a memory in Firefox",
  );
});
