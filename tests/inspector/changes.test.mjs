/* global memory, turn */
// Changes by hand lose nothing that the user was not shown.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../support/axe.mjs";
import { fill, openInspector } from "./page.mjs";

test("a second value keeps the first, unless the user asks for the new one alone", async (t) => {
  const { page, dialog, show, press, confirm, settled, sees, vault } = await openInspector(t);
  const add = async (key, value) => {
    await press("Add a fact");
    await dialog.getByLabel("About").fill(key);
    await dialog.getByLabel("What to remember").fill(value);
    await press("Save");
    await sees("Added to what was known");
  };
  await page.evaluate(() => Promise.all([memory.remember("allergy", "sesame"), memory.remember("Berth", "9")]));
  await show("facts");
  await add("Allergy", "kiwi");
  await page.keyboard.press("Escape");
  await settled();
  await add("Berth", "14");
  await confirm();
  const values = await vault(async (memory) => (await memory.facts()).map(({ value }) => value));
  assert.deepEqual(values, ["sesame", "kiwi", "14"]);
});

test("the forget dialog lists what else will go, and that is what goes", async (t) => {
  const { page, dialog, show, press, confirm, vault } = await openInspector(t);
  const listed = async () => {
    await dialog.getByRole("listitem").first().waitFor();
    return (await dialog.getByRole("listitem").allInnerTexts()).map((text) => text.trim());
  };
  const held = async (memory) => [
    ...(await memory.statements()).map(({ text }) => text),
    ...(await memory.facts({ status: "all" })).map(({ key, value }) => `${key}: ${value}`),
    ...(await memory.rules()).map(({ text }) => text),
  ];
  await page.evaluate(fill);
  await show("facts");
  await press(/^Forget: home: York/);
  assert.deepEqual(await listed(), ["I live in York now."]);
  await press("Cancel");

  await show("threads");
  await press(/^I live in Leeds/);
  for (const button of [/^Forget: I live in Leeds/, /^Forget thread/]) {
    const before = await vault(held);
    await press(button);
    const promised = await listed();
    await assertAccessible(page, "the forget dialog");
    await confirm();
    const after = await vault(held);
    assert.notDeepEqual(promised, []);
    assert.deepEqual(
      before.filter((text) => !after.includes(text)),
      promised,
    );
  }
});

test("a thread whose opening words were forgotten is not called by asterisks or by its id", async (t) => {
  const { page, show } = await openInspector(t);
  await page.evaluate(async () => {
    await turn("chat-71", "I live in Hull.", "Noted.");
    await turn("chat-72", "I am allergic to kiwi. Which tides suit a dinghy?");
    for (const { id } of await memory.facts()) await memory.forget(id);
  });
  await show("threads");
  const titles = await page.locator("#panel .cover").allInnerTexts();
  assert.equal(titles.length, 2);
  for (const title of titles) assert.match(title, /^(?!chat-)\w[^*]+$/);
  assert.ok(titles.includes("Which tides suit a dinghy?"), String(titles));
});

test("undoing a rule's edit brings the old rule back, with its check", async (t) => {
  const { page, dialog, show, press, confirm, vault } = await openInspector(t);
  await page.evaluate(() => memory.pin("Avoid filler", { check: { forbid: ["um"] } }));
  const before = await vault((memory) => memory.rules());
  await show("rules");
  await press(/^Edit: Avoid/);
  await dialog.getByRole("textbox").fill("Avoid jargon");
  await confirm();
  await show("activity");
  await press("Undo: Avoid jargon");
  await confirm();
  assert.deepEqual(await vault((memory) => memory.rules()), before);
});
