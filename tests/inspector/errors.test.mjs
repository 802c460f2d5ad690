/* global memory */
// Errors are in the user's words and language, and go when their cause does.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fill, openInspector } from "./page.mjs";

const table = readFileSync(new URL("../../docs/api.md", import.meta.url), "utf8").match(
  /^## Errors$[^]*?(?=^## |(?![^]))/m,
)[0];
const CODES = [...table.matchAll(/^\| (`.+?`) \|/gm)].flatMap(([, cell]) => cell.match(/\w+/g));

test("no documented error shows the developer's message, in either language", async (t) => {
  const { page, show } = await openInspector(t);
  await show("rules");
  assert.ok(CODES.length > 25);
  for (const [language, script] of [
    ["en", /^[A-Z][^\p{Script=Han}]+\.$/u],
    ["zh", /^\p{Script=Han}.+。$/u],
  ]) {
    const shown = await page.locator("kedge-inspector").evaluate(
      async (element, [language, codes]) => {
        element.lang = language;
        const shown = [];
        for (const code of codes) {
          memory.rules = () => Promise.reject(Object.assign(new Error("memory.rules failed"), { code }));
          await element.refresh();
          shown.push(element.shadowRoot.querySelector(".empty .muted").textContent);
        }
        return shown;
      },
      [language, CODES],
    );
    for (const text of shown) assert.ok(script.test(text) && !text.includes("memory.rules"), text);
    assert.ok(new Set(shown).size > 25);
  }
});

test("an error goes when its cause does", async (t) => {
  const { page, dialog, show, press, sees } = await openInspector(t);
  await page.evaluate(() => void (memory.rules = () => Promise.reject({ code: "store_failed" })));
  await show("rules");
  await sees("storage did not respond");
  await page.evaluate(() => delete memory.rules && memory.pin("Use metric units"));
  await sees("Use metric units");

  await show("sync");
  await press("Set up sync");
  await dialog.getByLabel("Server address").fill("ftp://127.0.0.1/");
  await press("Connect");
  await sees("must start with https://");
  await dialog.getByLabel("Server address").fill("https://");
  assert.equal(await dialog.locator(".problem").textContent(), "");
});

test("the activity names no call of the API", async (t) => {
  const { page, show } = await openInspector(t);
  await page.evaluate(fill);
  await page.evaluate(() => (document.documentElement.lang = "zh"));
  for (const view of ["health", "facts", "activity"]) await show(view);
  await page.getByRole("checkbox").check();
  const titles = await page.locator("#panel li .strong").allInnerTexts();
  assert.ok(titles.includes("读取了事实"));
  assert.deepEqual(
    titles.filter((title) => /[a-z]/i.test(title)),
    [],
  );
});
