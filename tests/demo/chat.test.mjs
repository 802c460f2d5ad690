import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startWorker } from "../../scripts/lib/worker.mjs";
import { assertAccessible } from "../support/axe.mjs";
import { launchChromium } from "../support/browser.mjs";
import { assertValid, textOf } from "../support/chat.mjs";
import { demoFor } from "./support.mjs";

const browser = await launchChromium({ viewport: { width: 1360, height: 860 } });
after(() => browser.close());

/** Each server has a port of its own, and so a vault of its own. */
async function openDemo(t, options) {
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  t.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  const { url, upstream } = await demoFor(t, options);
  await page.goto(url);
  await page.locator(".welcome").waitFor();
  return { page, upstream, press: (name, within = page) => within.getByRole("button", { name }).first().click() };
}

const idle = (within) => within.locator('[role="log"][aria-busy="false"]').waitFor({ timeout: 120_000 });

async function say(within, text) {
  await within.locator("textarea").fill(text);
  await within.locator("textarea").press("Enter");
  await within.locator(".question", { hasText: text }).waitFor();
  await idle(within);
}

async function playSample(page) {
  await page.locator(".welcome .primary").click();
  await page.locator(".turn").first().waitFor();
  await idle(page);
}

test("the sample shows a broken rule, a cut and a recall, and all are there after a reload", async (t) => {
  const { page, press } = await openDemo(t);
  await assertAccessible(page, "the welcome");
  await playSample(page);
  await press("Request", page.locator(".turn").last());
  const sent = textOf(JSON.parse(await page.locator(".request").innerText()).messages.slice(-1));
  assert.match(sent, /blue locker[^]*obviously/);
  await assertAccessible(page, "a request");

  await page.reload();
  const last = page.locator(".turn").last();
  assert.match(await last.locator(".answer").innerText(), /not a language model[^]*blue locker/);
  assert.match(await last.locator(".sent").innerText(), /1,500 tokens[^]*\d+ cut[^]*Recalled[^]*blue locker/);
  assert.deepEqual([await page.locator(".cut").count(), await page.locator(".broken").count()], [1, 1]);
  await press("Inspect", last);
  await page.locator("kedge-inspector .target").getByText("it matches the message").first().waitFor();
  await assertAccessible(page, "the sample beside the inspector");
});

test("so does the Chinese sample, on a phone's screen", async (t) => {
  const { page, press } = await openDemo(t);
  await page.setViewportSize({ width: 360, height: 720 });
  await press("Threads");
  await press("中文");
  await assertAccessible(page, "the menu");
  await press("关闭");
  await playSample(page);
  assert.match(await page.locator(".turn").last().locator(".sent").innerText(), /裁剪 \d+ 条[^]*蓝色储物柜/);
  assert.equal(await page.locator(".broken").count(), 1);
  assert.ok(await page.locator(".scroller").evaluate((log) => log.scrollWidth <= innerWidth));
  await press("记忆");
  await page.getByText("记忆只保存在这台设备上").waitFor();
  await assertAccessible(page, "the inspector alone");
});

test("a fact and a pinned rule reach a new thread, and Enter in an input method sends nothing", async (t) => {
  const { page, press } = await openDemo(t);
  await press("Pin a rule");
  await page.getByRole("dialog").getByRole("textbox").fill("Use metric units");
  await page.getByLabel("For every chat").check();
  await page.keyboard.press("Enter");
  await press("Teach a fact");
  await page.locator(".learned", { hasText: "peanuts" }).waitFor();
  await idle(page);
  await press("New chat");
  await press("Ask in a new chat");
  await page.locator(".answer", { hasText: "peanuts" }).waitFor();
  await idle(page);
  assert.match(await page.locator(".sent").innerText(), /1 rule restated[^]*peanuts/);

  await page.locator("textarea").fill("ni hao");
  await page.locator("textarea").dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await page.locator("textarea").press("Shift+Enter");
  assert.equal(await page.locator("textarea").inputValue(), "ni hao\n");
  await press("Unpin");
  await page.getByText("Use metric units").waitFor({ state: "detached" });
});

test("one thread goes through each provider's client, and a failed turn is tried again", async (t) => {
  const { page, upstream, press } = await openDemo(t);
  async function choose(provider, fields) {
    await press(/^Model/);
    await page.getByLabel(provider, { exact: true }).check();
    for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
    await assertAccessible(page, provider);
    await press("Save");
    await page.getByRole("dialog").waitFor({ state: "detached" });
  }
  await say(page, "First question");
  await choose("Anthropic", { "API key": "test-key-anthropic" });
  upstream.answer = "**Bold** <img src=x> ![pixel](/pixel) [link](javascript:void)";
  await say(page, "Second question");
  assert.equal(await page.locator(".markdown strong").innerText(), "Bold");
  assert.equal(await page.locator(".markdown :is(img, a)").count(), 0);

  await choose("OpenAI-compatible", { "Base URL": `${upstream.url}/local`, "Model name": "small" });
  upstream.answer = "Third answer";
  upstream.respond = (response) =>
    response.writeHead(429, { "content-type": "application/json" }).end('{"error":{"message":"Slow down"}}');
  await say(page, "Third question");
  assert.equal(await page.getByRole("alert").innerText(), "Slow down");
  await press("Try again");
  await page.getByText("Third answer").waitFor();
  await idle(page);
  assert.equal(await page.locator(".turn").count(), 3);

  const [claude, failed, retried] = upstream.calls;
  assertValid("anthropic", claude.body);
  assertValid("openai-chat", retried.body);
  assert.deepEqual(
    [claude.headers["x-api-key"], retried.path, retried.body],
    ["test-key-anthropic", "/local/chat/completions", failed.body],
  );
  assert.match(textOf(retried.body), /First question[^]*Second question[^]*Bold[^]*Third question/);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /test-key|question/);
});

test("a stopped answer is not recorded, and the chat goes on", async (t) => {
  const { page, upstream, press } = await openDemo(t, { env: { OPENAI_API_KEY: "test-key" } });
  await press(/^Model/);
  await page.getByLabel("OpenAI", { exact: true }).check();
  await page.getByPlaceholder("The server has one").waitFor();
  await press("Save");
  const half = { choices: [{ index: 0, delta: { role: "assistant", content: "Half an ans" } }] };
  upstream.respond = (response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).write(`data: ${JSON.stringify(half)}\n\n`);
  await press("Teach a fact");
  await page.getByText("Half an ans").waitFor();
  await press("Stop");
  await page.getByText("No answer was recorded").waitFor();
  await say(page, "Another question");
  assert.deepEqual(
    [await page.locator(".markdown").allInnerTexts(), await page.getByRole("alert").count()],
    [["Noted."], 0],
  );
});

test("two devices share a thread, and what each did offline merges", async (t) => {
  const worker = await startWorker();
  t.after(() => worker.stop());
  const { page, press } = await openDemo(t, { worker: worker.url, env: { KEDGE_JWT_SECRET: worker.vars.JWT_SECRET } });
  await page.getByRole("link", { name: "Two devices" }).click();
  const devices = ["Laptop", "Phone"].map((name) => page.getByRole("region", { name }));
  const [laptop, phone] = devices;
  for (const device of devices) await device.getByText("Up to date").waitFor({ timeout: 120_000 });
  await say(laptop, "The ferry leaves at nine");
  await phone.getByText("The ferry leaves at nine").waitFor();

  for (const [device, rule] of [
    [laptop, "Use metric units"],
    [phone, "Use British spelling"],
  ]) {
    await device.getByRole("switch").uncheck();
    await press("Pin a rule", device);
    await page.getByRole("dialog").getByRole("textbox").fill(rule);
    await page.keyboard.press("Enter");
    await device.getByText(rule).waitFor();
  }
  assert.equal(await phone.getByText("Use metric units").count(), 0);
  for (const device of devices) await device.getByRole("switch").click();
  await phone.getByText("Use metric units").waitFor();
  await laptop.getByText("Use British spelling").waitFor();
  await press("Memory", phone);
  await assertAccessible(page, "two devices");
});
