/* global memory, heard */
// Slow work: its progress, and stopping it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { chatgpt } from "../import/exports.mjs";
import { serve } from "../support/browser.mjs";
import { file, openInspector } from "./page.mjs";

/** A Worker that takes requests and never answers. */
async function hungWorker(t) {
  const server = await serve({ handle: () => true });
  t.after(() => server.close());
  return server.url;
}

/** Makes each import wait in the page until `resume()` is called there, once `ready(progress)` holds. */
function holdImports(page, ready) {
  return page.evaluate(`{
    const original = memory.import.bind(memory);
    const resumed = new Promise((resolve) => (window.resume = resolve));
    memory.import = (pieces, options) => {
      let progress = { bytes: 0, threads: 0 };
      async function* held() {
        for await (const piece of pieces) {
          if ((${ready})(progress)) await ((window.isHeld = true), resumed);
          yield piece;
        }
      }
      return original(held(), { ...options, onProgress: (next) => options.onProgress((progress = next)) });
    };
  }`);
}

test("connecting shows progress, and Cancel stops it", async (t) => {
  const { page, dialog, show, press, sees, vault } = await openInspector(t);
  await show("sync");
  await press("Set up sync");
  await dialog.getByLabel("Server address").fill(await hungWorker(t));
  await dialog.getByLabel("Enrolment token").fill("a-token");
  await Promise.all([page.waitForRequest(/v1\/session/), press("Connect")]);
  await dialog.getByRole("progressbar").waitFor();
  await Promise.all([page.waitForEvent("requestfailed"), press("Cancel")]);
  await sees("Sync is off");
  assert.deepEqual(
    [await vault((memory) => memory.account.status.state), await page.evaluate(() => heard)],
    ["off", []],
  );
});

test("sync can be turned off while the Worker hangs", async (t) => {
  const { page, show, press, sees } = await openInspector(t, { sync: { url: await hungWorker(t), token: "a-token" } });
  await show("sync");
  await sees("Syncing…");
  await press("Turn off");
  await sees("Sync is off");
  assert.deepEqual(await page.evaluate(() => heard), [["disconnect", null]]);
});

test("Cancel stops an import part of the way through a small file", async (t) => {
  const { page, dialog, press, sees, vault } = await openInspector(t);
  const answer = "Reef early and keep clear of the lee shore. ".repeat(100);
  const chats = Array.from({ length: 180 }, (_, at) => chatgpt(`c${at}`, at, [`Question ${at}`, answer]));
  await holdImports(page, ({ threads }) => threads > 0);
  await press("Import chats");
  await dialog.getByLabel("Files").setInputFiles(file("conversations.json", JSON.stringify(chats)));
  await press("Import", dialog);
  await dialog.getByRole("progressbar", { name: "conversations.json" }).waitFor();
  await dialog.getByText(/^[1-9]\d* threads/).waitFor();
  await press("Cancel");
  await page.evaluate("resume()");
  await sees("The import was stopped");
  const stored = await vault(async (memory) => (await memory.threads()).length);
  assert.ok(stored > 0 && stored < chats.length, `${stored} threads`);
});

test("a cancelled restore adds nothing, and a finished one counts facts and rules", async (t) => {
  const { page, dialog, press, sees, vault } = await openInspector(t);
  const backup = await page.evaluate(async () => {
    await Promise.all([memory.pin("Use metric units"), memory.remember("Boat", "Tern"), memory.remember("Berth", "9")]);
    const bytes = await memory.export({ plaintext: true });
    await memory.clear();
    return [...bytes];
  });
  const restore = async () => {
    await press("Import chats");
    await dialog.getByLabel("Files").setInputFiles(file("backup.json", backup));
    await press("Import", dialog);
  };
  await holdImports(page, () => true);
  await restore();
  await dialog.getByRole("progressbar").waitFor();
  await page.locator("html").evaluate(async () => {
    while (!window.isHeld) await new Promise((resolve) => setTimeout(resolve, 10));
  });
  await press("Cancel");
  await page.evaluate("resume()");
  await sees("The import was stopped");
  assert.deepEqual(await vault((memory) => memory.facts()), []);

  await restore();
  await sees("Added 2 facts and 1 rule.");
});
