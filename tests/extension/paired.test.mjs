// Two browsers with the built extension, paired through the local Worker. The tests run in order.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startWorker } from "../../scripts/lib/worker.mjs";
import { chooser, composerOf, idle, launch, REST_MS, say, send, SITES, type, until } from "./harness.mjs";

const URLS = [SITES.ChatGPT, SITES.DeepSeek, "https://chat.example/"];
let worker, desk, laptop;

before(async () => {
  worker = await startWorker();
  [desk, laptop] = [await launch(URLS), await launch(URLS)];
  for (const kedge of [desk, laptop]) await kedge.turnOn(URLS);
});
after(() => Promise.all([desk?.close(), laptop?.close(), worker?.stop()]));

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const sync = async (...browsers) => {
  for (const kedge of browsers) await kedge.memory((memory) => memory.sync());
};

async function connect({ panel }, url, token, name) {
  await panel.locator("kedge-inspector").evaluate((inspector) => inspector.setAttribute("view", "sync"));
  await press(panel, "Set up sync");
  const dialog = panel.getByRole("dialog");
  await dialog.locator("[name=url]").fill(url);
  await dialog.getByLabel("Enrolment token or pairing code").fill(token);
  await dialog.getByLabel("Name of this device").fill(name);
  await press(dialog, "Connect");
  return dialog;
}

test("a Worker that refuses the extension's origin is reported with that origin and the setting", async (t) => {
  const strict = await startWorker({ vars: { ALLOWED_ORIGINS: "https://app.example" } });
  t.after(() => strict.stop());
  const dialog = await connect(desk, strict.url, strict.vars.ENROLL_TOKEN, "Desk");
  const origin = await desk.panel.evaluate(() => location.origin);
  await dialog.getByRole("alert").filter({ hasText: origin }).filter({ hasText: "ALLOWED_ORIGINS" }).waitFor();
  await press(dialog, "Cancel");
});

test("what is said in one browser is offered in the other with both panels shut, and devices keep their names", async (t) => {
  await connect(desk, worker.url, worker.vars.ENROLL_TOKEN, "Desk");
  await press(desk.panel, "Add a device");
  await connect(laptop, worker.url, await desk.panel.getByLabel("Pairing code").inputValue(), "Laptop");
  await laptop.panel.getByText("Up to date").waitFor();
  const [here, there] = [await desk.visit(t, SITES.ChatGPT), await laptop.visit(t, SITES.DeepSeek)];
  for (const kedge of [desk, laptop]) {
    await until(async () => (await kedge.settings()).syncUrl);
    await kedge.panel.goto(kedge.popup.url());
  }

  await say(here, "I'm allergic to walnuts.");
  const chip = await type(there, "Is walnut cake fine?");
  const offers = () => chip.evaluate(() => /allergic to walnuts/.test(document.querySelector("ul").textContent));
  await until(async () => (await there.keyboard.type("?"), offers()), "the other browser's memory", 150);
  assert.match(await send(there), /allergic to walnuts/);

  for (const kedge of [desk, laptop]) await kedge.openPanel();
  await sync(desk, laptop);
  const devices = await desk.memory((memory) => memory.account.devices());
  assert.deepEqual(devices.map(({ name }) => name).sort(), ["Desk", "Laptop"]);
});

for (const [nth, url] of URLS.entries()) {
  test(`random pauses, reloads and regenerations on ${url}: no paused word is in either vault`, async (t) => {
    const random = chooser(7 + nth);
    const users = [];
    for (const kedge of [desk, laptop]) users.push({ kedge, page: await kedge.visit(t, url), isRecording: true });
    const [recorded, chatIds, steps] = [[], [], []];
    let secrets = 0;
    t.after(() => t.passed || t.diagnostic(steps.join(", ")));
    const { origin, pathname } = new URL(url);

    // The stand-in's answer repeats a message's word in capitals.
    async function speak({ page, isRecording }) {
      const word = isRecording ? `OPEN${nth}${steps.length}` : `SECRET${secrets++}`;
      const text = random.of([`Note the word ${word}.`, `**Note** the [word](https://a.example):\n\n1. \`${word}\``]);
      await idle(page);
      await composerOf(page).click();
      await page.keyboard.insertText(text);
      await sleep(random.of([0, 300]));
      await send(page);
      if (isRecording) recorded.push(word);
      const id = await page.evaluate(() => window.chatId());
      if (!chatIds.includes(id)) chatIds.push(id);
      // Otherwise the next step comes during the answer.
      await (random.below(2) === 0 ? idle(page) : sleep(100));
    }
    async function toggle(user) {
      const { kedge, page } = user;
      if (user.isRecording) user.way = random.of(["pause", "turn off"]);
      user.isRecording = !user.isRecording;
      if (user.way === "pause") return kedge.pause(page, !user.isRecording);
      await (user.isRecording ? kedge.ask("enable", { origin, pick: false }) : kedge.ask("disable", origin));
      await kedge.badge(page, user.isRecording ? /^on/ : /off on this site/);
    }
    async function reload({ kedge, page, isRecording }) {
      await page.reload();
      await idle(page);
      if (isRecording) await kedge.badge(page, /^on/);
    }
    async function regenerate({ page, isRecording }) {
      await idle(page);
      if ((await page.locator("#log > *").count()) === 0) return;
      await page.evaluate((text) => window.regenerate(text), isRecording ? undefined : `Anew, SECRET${secrets++}`);
    }
    const newChat = ({ page }) => page.evaluate((path) => window.go(undefined, path), pathname);
    const openChat = ({ page }) => page.evaluate((id) => window.go(id), random.of(chatIds));
    const scrollUp = ({ page }) => page.evaluate(() => window.scrollUp());
    const rest = () => sleep(1300);

    const actions = [speak, speak, speak, speak, toggle, toggle, reload, regenerate, newChat, openChat, scrollUp, rest];
    for (const [who, action] of [
      [0, toggle],
      [0, speak],
      ...Array.from({ length: 36 }, () => [random.below(2), random.of(actions)]),
    ]) {
      steps.push(`${action.name} ${who}`);
      await action(users[who]);
    }
    // Both browsers, recording, now look at every chat from end to end.
    for (const user of users) if (!user.isRecording) await toggle(user);
    for (const id of chatIds) {
      await Promise.all(users.map(({ page }) => page.evaluate((id) => window.go(id).then(window.scrollUp), id)));
      await speak(random.of(users));
      steps.push("revisit");
    }
    await sleep(REST_MS);
    for (const { page } of users) await page.close();

    for (const { kedge } of users) {
      let vault;
      const hasAll = async () => {
        await sync(desk, laptop, desk);
        vault = await kedge.everything();
        return recorded.every((word) => new RegExp(`${word}\\b`).test(vault));
      };
      await until(hasAll, `all of ${recorded}`, 3);
      assert.deepEqual(vault.match(/SECRET\d+/gi), null);
      assert.doesNotMatch(JSON.stringify(await kedge.settings()), /SECRET/i);
    }
    t.diagnostic(`${recorded.length} recorded messages, ${secrets} paused messages and answers`);
  });
}
