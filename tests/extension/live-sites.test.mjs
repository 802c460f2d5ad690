// The maintainer's check of the live sites, run here against the stand-ins alone.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchChromium } from "../support/browser.mjs";
import { standIn } from "./harness.mjs";
import { checkSite, checkSites, sites } from "./live-sites.mjs";

let context;

before(async () => await standIn((context = await launchChromium())));
after(() => context?.close());

const slowAnswers = (_, page) => page.evaluate(() => (window.pace.word = 500));

test("every built-in site's selectors fit its stand-in", async () => {
  assert.deepEqual(await checkSites(context, [], slowAnswers), [
    "ChatGPT: ok",
    "Claude: ok",
    "DeepSeek: ok",
    "Gemini: ok",
  ]);
});

test("a redesigned site, each stale field and an unknown name are reported", async () => {
  const redesign = (site, page) => page.goto(`${site.origin}/?redesign`);
  assert.deepEqual(await checkSites(context, ["claude"], redesign, 500), ["Claude: STALE in claude.json: composer"]);
  await assert.rejects(checkSites(context, ["bard"], redesign), /"bard" is not one of: chatgpt, claude/);

  const [page, claude] = [await context.newPage(), sites.find(({ id }) => id === "claude")];
  await page.goto(claude.origin);
  const stale = { ...claude, send: [".old"], assistant: [".old"], busy: [".old"], chatId: "^/old/(.+)" };
  const expected = { composer: true, send: false, user: true, assistant: false, chatId: false, busy: false };
  assert.deepEqual(await checkSite(page, stale, 4000), expected);
});
