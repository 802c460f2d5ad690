/* global memory, turn, heard */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { chatgpt } from "../import/exports.mjs";
import { assertAccessible } from "../support/axe.mjs";
import { file, fill, openInspector } from "./page.mjs";

const VIEWS = ["threads", "profile", "rules", "facts", "health", "activity", "sync", "data"];
const ruleTexts = async (memory) => (await memory.rules()).map(({ text }) => text);
const factValues = async (memory) => (await memory.facts()).map(({ value }) => value);

test("it can be imported on a server", async () => {
  assert.equal(typeof (await import("kedge/inspector")).KedgeInspector, "function");
});

test("its code and types need no other package", () => {
  const folder = new URL(".", import.meta.resolve("kedge/inspector"));
  for (const name of readdirSync(folder))
    assert.doesNotMatch(readFileSync(new URL(name, folder), "utf8"), /(\bfrom |\bimport[ (])"[^.]/, name);
});

test("every view passes axe and fits a side panel, in both languages", async (t) => {
  const { page, show, press, settled, sees } = await openInspector(t);
  const check = async (where) => {
    await assertAccessible(page, where);
    assert.equal(await page.getByText(/could not be read|无法读取/).count(), 0, where);
    assert.ok(
      await page.locator("#panel").evaluate((panel) => panel.scrollWidth <= panel.clientWidth),
      `${where} is too wide`,
    );
  };
  await sees("No threads yet");
  await check("empty");
  await page.evaluate(fill);
  for (const view of VIEWS) {
    await show(view);
    await check(view);
  }
  await page.getByRole("searchbox").fill("spare key");
  await page.locator(".opens", { hasText: "behind the chandlery" }).click();
  await sees("Given");
  await check("a thread");
  await show("rules");
  await press("Pin a rule");
  await check("a dialog");
  await page.keyboard.press("Escape");

  await page.evaluate(() => (document.documentElement.lang = "zh-CN"));
  await sees("每一轮都会向模型重申");
  await page.setViewportSize({ width: 900, height: 720 });
  await settled();
  await check("Chinese, wide");
});

test("rules are pinned, edited and forgotten, and a check read from the wording follows it", async (t) => {
  const { page, dialog, show, press, confirm, sees, vault } = await openInspector(t);
  await show("rules");
  await press("Pin a rule");
  await dialog.getByLabel("Rule", { exact: true }).fill("Answer in at most 50 words");
  await confirm();
  await press(/^Edit: Answer/);
  await dialog.getByRole("textbox").fill("Answer in at most 80 words");
  await confirm();
  assert.deepEqual(await vault(async (memory) => (await memory.rules()).map(({ check }) => check.maxWords)), [80]);

  await press("Pin a rule");
  await dialog.getByRole("textbox").fill("Avoid filler");
  await dialog.getByLabel("Check answers for").selectOption("forbid");
  await dialog.getByLabel("Words, with commas between").fill("basically，um");
  await confirm();
  await press(/^Edit: Avoid/);
  await dialog.getByRole("textbox").fill("Avoid filler words");
  await confirm();
  await sees("Never “basically”, “um”");

  await press(/^Forget: Answer/);
  await page.keyboard.press("Escape");
  assert.equal((await vault(ruleTexts)).length, 2);
  await press(/^Forget: Answer/);
  await confirm();
  assert.deepEqual(await vault(ruleTexts), ["Avoid filler words"]);
});

test("facts are reviewed, added, edited and traced to their message and their earlier values", async (t) => {
  const { page, dialog, show, press, confirm, row, sees, vault } = await openInspector(t);
  await page.evaluate(fill);
  await page.evaluate(() => memory.remember("Pet", "a parrot", { source: "inferred" }));
  await show("facts");
  await press("Dismiss", row("a parrot"));
  await sees("To review (1)");
  await press("Keep", row("Gull Cove"));
  await page.getByText("To review").waitFor({ state: "detached" });

  await press("Add a fact");
  await dialog.getByLabel("About").fill("Shoe size");
  await dialog.getByLabel("What to remember").fill("41");
  await confirm();
  await press(/^Edit: Shoe size/);
  await dialog.getByLabel("What to remember").fill("42");
  await confirm();
  await press(/^Forget: Boat/);
  await confirm();
  assert.deepEqual((await vault(factValues)).sort(), ["42", "Gull Cove", "York"]);

  await press(/^History/, row("York"));
  assert.match(await dialog.innerText(), /York[^]*Current[^]*Leeds[^]*Replaced/);
  await confirm();
  await press(/^Said in/, row("York"));
  assert.match(await page.locator(".target").innerText(), /I live in York now/);
});

test("a turn shows what it was given and why; turns and changes are undone, and threads forgotten", async (t) => {
  const { page, show, press, confirm, row, sees, vault } = await openInspector(t);
  await page.evaluate(fill);
  await page.locator("kedge-inspector").evaluate((element) => element.setAttribute("thread-action", "Carry on"));
  await press("Where is the spare key?");
  await page.getByText(/^Given/).click();
  assert.match(
    await row("Where is the spare key?").innerText(),
    /blue locker behind the chandlery[^]*Profile[^]*Never say[^]*it is pinned/,
  );
  await press("Carry on");
  assert.deepEqual(await page.evaluate(() => heard), [["thread", { thread: "later" }]]);
  await press(/^Forget thread/);
  await confirm();
  await sees("1 thread");

  await press(/^I live in Leeds/);
  await press(/^Undo turn: I live in York/);
  await confirm();
  assert.ok((await vault(factValues)).includes("Leeds"));
  await press(/^Forget: The spare key/);
  await confirm();
  assert.deepEqual(await vault((memory) => memory.recall("chandlery")), []);

  await show("activity");
  await press(/^Undo: Never say/);
  await confirm();
  assert.ok(!(await vault(ruleTexts)).includes("Never say “soon”"));
});

test("health plots the answers that were checked", async (t) => {
  const { page, show } = await openInspector(t);
  await page.evaluate(async () => {
    await memory.pin("Never say soon", { check: { forbid: ["soon"] } });
    for (const [at, answer] of ["Yes.", "Very soon.", "No.", "Perhaps."].entries())
      await turn("chat", `Question ${at}?`, answer);
  });
  await show("health");
  assert.equal(await page.locator(".figures dd").first().innerText(), "75%");
  assert.deepEqual(await page.locator(".plot circle").allTextContents(), ["1: 100%", "2: 0%", "3: 100%", "4: 100%"]);
  assert.match(await page.locator("section", { hasText: "Broken most" }).innerText(), /Never say soon[^]*3 of 4 kept/);
});

test("stored text is shown as typed", async (t) => {
  const { page, show, settled } = await openInspector(t);
  const text = `<img src=x> <script>alert(1)</script> "a, b" $& (c++`;
  await page.evaluate(
    (text) => Promise.all([memory.pin(text), memory.remember("note", text), turn("chat", text)]),
    text,
  );
  for (const view of ["rules", "facts", "activity"]) {
    await show(view);
    assert.ok((await page.locator("#panel").innerText()).includes(text), view);
  }
  await page.getByRole("searchbox").fill("(c++");
  await page
    .getByText(/\d results/)
    .waitFor()
    .then(settled);
  assert.ok((await page.locator("#panel").innerText()).includes(text));
  assert.equal(await page.locator("#panel :is(img, script)").count(), 0);
});

test("it works by keyboard, and a change to the vault moves neither the focus nor what is typed", async (t) => {
  const { page, dialog, settled, sees, vault } = await openInspector(t);
  const focused = () =>
    page.evaluate(() => document.querySelector("kedge-inspector").shadowRoot.activeElement?.textContent);
  for (const key of ["Tab", "Tab", "ArrowLeft", "Home", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await settled();
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type("Use metric");
  await page.evaluate(() => memory.pin("Use British spelling"));
  await sees("Use British spelling");
  await page.keyboard.type(" units");
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await dialog.waitFor({ state: "detached" });
  await sees("Use metric units");
  assert.equal(await focused(), "Pin a rule");
  assert.deepEqual((await vault(ruleTexts)).sort(), ["Use British spelling", "Use metric units"]);
});

test("a backup answers the prompt, and brings everything back after deleting it all", async (t) => {
  const { page, dialog, show, press, confirm, sees, vault } = await openInspector(t);
  await page.evaluate(fill);
  await sees("on this device only");
  await press("Back up");
  await dialog.getByLabel(/^Passphrase/).fill("a long passphrase");
  await dialog.getByLabel("The same again").fill("a long passfrase");
  await press("Download");
  await sees("The two passphrases differ");
  await dialog.getByLabel("The same again").fill("a long passphrase");
  const [download] = await Promise.all([page.waitForEvent("download"), confirm()]);
  const backup = readFileSync(await download.path());
  assert.ok(!backup.includes("chandlery"));
  assert.equal(await page.getByText("on this device only").count(), 0);

  await show("data");
  await press("Delete everything");
  await dialog.getByLabel("cannot be undone").check();
  await confirm();
  assert.deepEqual(
    [await vault((memory) => memory.threads()), await page.evaluate(() => heard)],
    [[], [["clear", null]]],
  );

  await press("Import chats");
  await dialog.getByLabel("Files").setInputFiles(file("backup.kedge", backup));
  await press("Import", dialog);
  await dialog.getByLabel("passphrase").fill("not the passphrase");
  await press("Import", dialog);
  await sees("That passphrase does not open it");
  await dialog.getByLabel("passphrase").fill("a long passphrase");
  await press("Import", dialog);
  await sees("Added 8 messages in 2 threads");
  assert.ok((await vault(factValues)).includes("York"));
});

test("an export from ChatGPT is imported and listed a page at a time, and another file is refused", async (t) => {
  const { page, dialog, press, confirm, sees } = await openInspector(t);
  const chats = Array.from({ length: 65 }, (_, at) => chatgpt(`c${at}`, at, [`Question ${at}`, `Answer ${at}`]));
  await press("Import chats");
  await dialog.getByLabel("Files").setInputFiles(file("notes.txt", "Not an export"));
  await press("Import", dialog);
  await dialog.getByRole("alert").filter({ hasText: /\w/ }).waitFor();
  const both = [file("notes.txt", "Not an export"), file("conversations.json", JSON.stringify(chats))];
  await dialog.getByLabel("Files").setInputFiles(both);
  await press("Import", dialog);
  await sees("Added 130 messages in 65 threads");
  await sees("Skipped (1)");
  await confirm();
  assert.equal(await page.locator("#panel li").count(), 50);
  await press("Show more (15)");
  await sees("Chat c0");
});

test("a closed memory gives an error in place of a view, and another memory replaces it", async (t) => {
  const { page, show, sees } = await openInspector(t);
  await page.evaluate(() => memory.close());
  await show("rules");
  await sees("This memory has been closed");
  await page.locator("kedge-inspector").evaluate(async (element) => {
    const { openMemory, memoryStore } = await import("/dist/sdk/index.js");
    element.memory = await openMemory({ store: memoryStore() });
    await element.memory.pin("Use metric units");
  });
  await sees("Use metric units");
});
