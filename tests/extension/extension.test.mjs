// The extension's main jobs. The tests run in order, on one vault.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { built, composerOf, idle, launch, REST_MS, say, send, SITES, type, until } from "./harness.mjs";

const [OWN, INPUT] = ["https://chat.example/", "https://input.example/"];
let kedge;

before(async () => (kedge = await launch([...Object.values(SITES), OWN, INPUT])));
after(() => kedge?.close());

const visit = (...where) => kedge.visit(...where);

test("it is off until a site is turned on, and is installed with no site's permission", async (t) => {
  const manifest = JSON.parse(readFileSync(join(built(), "manifest.json"), "utf8"));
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
  await type(claude, lesson, /Nothing/);
  assert.equal(await send(claude), lesson);
  await kedge.stored([lesson, "Understood, reply 1."]);
  for (const name of Object.keys(SITES)) {
    const [page, question] = [await visit(t, SITES[name]), `Could I eat a walnut cake, ${name}?`];
    await type(page, question, /Kedge adds/);
    const sent = await send(page, name === "ChatGPT" ? () => page.getByTestId("send-button").click() : undefined);
    assert.match(sent, /\[Kedge [^]*allergic to walnuts[^]*\[Kedge rules[^]*emoji[^]*\[\/Kedge\]$/);
    assert.ok(sent.startsWith(`${question}\n`));
    const { id } = await kedge.stored([question, "Understood, reply 1."]);
    assert.equal(id, `${name.toLowerCase()}:${await page.evaluate(() => window.chatId())}`);
    assert.equal(await page.evaluate(() => window.sent.length), 1);
    await kedge.memory((memory, id) => memory.forget(id), id);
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

test("the open chip closes on a click outside it, and takes no click that is meant for the page", async (t) => {
  const page = await visit(t, SITES.DeepSeek);
  await page.evaluate(() => {
    const [control, box] = [
      document.createElement("button"),
      document.querySelector("textarea").getBoundingClientRect(),
    ];
    control.textContent = "Copy";
    control.style.cssText = `position:fixed;left:${box.right - 80}px;top:${box.top - 42}px`;
    control.onclick = () => (control.textContent = "Copied");
    document.body.append(control);
  });
  const chip = await type(page, "Is walnut oil safe for me?", /Kedge adds/);
  await page.getByRole("button", { name: "Copy" }).click({ timeout: 5000 });
  await page.getByRole("button", { name: "Copied" }).waitFor();

  const fillsFrame = () => {
    const { width, height } = document.querySelector("main").getBoundingClientRect();
    return width === innerWidth && height === innerHeight;
  };
  assert.ok(await chip.evaluate(fillsFrame));
  await chip.getByRole("button", { name: /Kedge adds/ }).click();
  await chip.getByRole("button", { expanded: true }).waitFor();
  assert.ok(await chip.evaluate(fillsFrame));
  await page.mouse.click(20, 20);
  await chip.getByRole("button", { name: /Kedge adds/, expanded: false }).waitFor();
});

test("a temporary chat is left alone", async (t) => {
  const page = await visit(t, `${SITES.ChatGPT}?temporary-chat=true`, /^off.*temporary/);
  // The stand-in drops the sign from its address as the first message is sent, and then shows "Loading…".
  await page.evaluate(() => (window.pace.loading = 1000));
  for (const text of ["My walnut secret is xylophone.", "Its walnut twin is a xylophone."])
    assert.equal(await say(page, text), text);
  await sleep(REST_MS);
  assert.doesNotMatch(await kedge.everything(), /xylophone/);
});

test("when the vault is slow or the markup has changed, the message goes out untouched and the badge says so", async (t) => {
  const page = await visit(t, SITES.DeepSeek);
  await kedge.panel.evaluate(async () => {
    const names = new Set();
    const request = navigator.locks.request.bind(navigator.locks);
    navigator.locks.request = (name, ...rest) => (names.add(name), request(name, ...rest));
    await document.querySelector("kedge-inspector").memory.facts();
    const held = new Promise((resolve) => (window.release = resolve));
    await Promise.all([...names].map((name) => new Promise((granted) => request(name, () => (granted(), held)))));
  });
  await type(page, "Are walnuts fine?", /Looking/);
  assert.equal(await send(page), "Are walnuts fine?");
  await kedge.badge(page, /^!.*untouched/);
  await kedge.panel.evaluate(() => window.release());

  const changed = await visit(t, `${SITES.Claude}?redesign`);
  assert.equal(await say(changed, "Are walnuts fine?"), "Are walnuts fine?");
  await kedge.badge(changed, /^!.*Memory is off here/);
});

test("the vault survives the service worker stopping", async (t) => {
  const page = await visit(t, SITES.Claude);
  const session = await kedge.context.newCDPSession(kedge.panel);
  await session.send("ServiceWorker.enable");
  await session.send("ServiceWorker.stopAllWorkers");
  await type(page, "Is a walnut tart safe for me?", /Kedge adds/);
  assert.match(await send(page), /allergic to walnuts/);
});

for (const url of [OWN, INPUT]) {
  test(`${url} is added by pointing at it, and can be removed`, async (t) => {
    const [page, { host, origin }] = [await visit(t, url, null), new URL(url)];
    await say(page, "Hello there");
    await kedge.pick(page, "Hello there", "reply 1.");
    const question = `May I have walnut bread at ${host}?`;
    await type(page, question, /Kedge adds/);
    assert.match(await send(page), /allergic to walnuts/);
    await idle(page);
    await type(page, "And walnut pie?", /Kedge adds/);
    assert.match(await send(page, () => page.getByText("➤").click()), /emoji/);
    await kedge.stored([question, "Understood, reply 3.", "And walnut pie?", "Understood, reply 5."]);

    await kedge.popup.getByRole("button", { name: `Remove: ${host}` }).click();
    await kedge.popup.getByRole("list").getByText(host).waitFor({ state: "detached" });
    const { added, enabled } = await kedge.settings();
    assert.deepEqual([added, enabled.includes(origin)], [[], false]);
  });
}

test("the picker's bar covers no message, and a picker that is cancelled or left turns the site off again", async (t) => {
  const [page, { origin }] = [await visit(t, OWN, null), new URL(OWN)];
  await say(page, "A first message that runs right across the top of the page, where a bar could well have been put.");
  const isOn = async () => (await kedge.settings()).enabled.includes(origin);
  const firstMessage = () => page.screenshot({ clip: { x: 0, y: 20, width: 900, height: 60 } });
  const [whole, clear] = [await page.screenshot(), await firstMessage()];
  for (const giveUp of [() => page.keyboard.press("Escape"), () => page.reload(), () => page.close()]) {
    await kedge.ask("enable", { origin, tab: await kedge.tabOf(page), pick: true });
    assert.ok(await isOn());
    if (await page.evaluate(() => window.sent.length)) {
      assert.ok(!whole.equals(await page.screenshot()), "the bar is shown");
      assert.ok(clear.equals(await firstMessage()), "the bar is clear of the message");
    }
    await giveUp();
    await until(async () => !(await isOn()));
  }
});
