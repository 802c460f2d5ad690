// The build as it is shipped, with the browser's own permission prompt. That needs a window, which is drawn on a
// screen of the test's own, and real keys.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchFolder } from "../support/scratch.mjs";
import { composerOf, launch, say, SITES, until } from "./harness.mjs";

const KEYS = { Deny: ["Escape"], Allow: ["Tab", "space"] };

describe("the permission prompt", { skip: process.platform !== "linux" && "it is driven through X11" }, () => {
  const pixels = scratchFolder();
  let screen, env, kedge;

  before(async () => {
    const args = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1000x800x24", "-fbdir", pixels];
    screen = spawn("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] });
    await once(screen, "spawn").catch(() => assert.fail("Install xvfb and xdotool."));
    const [number] = await once(screen.stdout, "data");
    env = { ...process.env, DISPLAY: `:${String(number).trim()}` };
    const window = ["--ozone-platform=x11", "--window-size=1000,800", "--window-position=0,0"];
    kedge = await launch([], { headless: false, env, viewport: null, args: window });
  });
  after(async () => (await kedge?.close(), screen?.kill()));

  const granted = async () => (await kedge.panel.evaluate(() => chrome.permissions.getAll())).origins;
  const hasGranted = (origins) =>
    until(async () => String(await granted()) === String(origins), `access to ${origins}`);

  /** Presses a button that asks for a site, waits until the prompt is on the screen, and answers it. */
  async function request(page, button, answer) {
    const look = () => readFileSync(join(pixels, "Xvfb_screen0"));
    await page.bringToFront();
    await page.getByRole("button", { name: button }).hover();
    await sleep(1000);
    const before = look();
    await page.getByRole("button", { name: button }).click();
    await until(() => look().filter((byte, at) => byte !== before[at]).length > 30_000, "the prompt");
    // The prompt takes no answer at first.
    await sleep(1500);
    execFileSync("xdotool", ["key", "--delay", "200", ...KEYS[answer]], { env });
  }

  test("a denied site stays off, an allowed one is remembered, and turning it off gives it back", async (t) => {
    const page = await kedge.visit(t, SITES.Claude, null);
    await request(kedge.popup, "Turn on: Claude", "Deny");
    await sleep(1000);
    assert.deepEqual([await granted(), (await kedge.settings()).enabled ?? []], [[], []]);

    await request(kedge.popup, "Turn on: Claude", "Allow");
    await hasGranted(["https://claude.ai/*"]);
    await page.bringToFront();
    await kedge.badge(page, /^on/);
    await say(page, "I'm allergic to walnuts.");
    await kedge.stored(["I'm allergic to walnuts.", "Understood, reply 1."]);

    await kedge.popup.bringToFront();
    await kedge.popup.getByRole("button", { name: "Turn off: Claude" }).click();
    await hasGranted([]);
  });

  test("a cancelled picker gives its site's permission back, and so does removing an added site", async (t) => {
    const page = await kedge.visit(t, "https://chat.example/", null);
    await say(page, "Hello there");
    const isPicking = () => page.waitForSelector("html > div", { state: "attached" });
    await request(await kedge.popupOn(t, page), "Add this site", "Allow");
    await hasGranted(["https://chat.example/*"]);
    await page.bringToFront();
    await isPicking();
    await page.keyboard.press("Escape");
    await hasGranted([]);

    // Chrome does not ask again for a site that it has once been allowed to give.
    await (await kedge.popupOn(t, page)).getByRole("button", { name: "Add this site" }).click();
    await page.bringToFront();
    await isPicking();
    for (const part of [composerOf(page), page.getByText("Hello there"), page.getByText("reply 1.")])
      await part.click();
    await kedge.badge(page, /^on/);
    await kedge.popup.bringToFront();
    await kedge.popup.getByRole("button", { name: "Remove: chat.example" }).click();
    await hasGranted([]);
  });
});
