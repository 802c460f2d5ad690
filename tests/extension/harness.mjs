// The built extension in Chromium. The chat sites' addresses are answered from here; nothing leaves the machine.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { launchChromium } from "../support/browser.mjs";

const STYLE = `body{font:15px system-ui;max-width:640px;margin:24px auto} #log>*{display:block;margin:10px 0;white-space:pre-wrap}
form{position:fixed;bottom:24px;width:640px;border:1px solid #bbb;border-radius:12px;padding:10px;background:#fff}
textarea,[contenteditable]{display:block;width:100%;min-height:40px;white-space:pre-wrap;outline:0;border:0}`;

export async function mockPage() {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, "mock-site.mjs")],
    bundle: true,
    minify: true,
    write: false,
  });
  return `<!doctype html><meta charset="utf-8"><title>Chat</title><style>${STYLE}</style><body><script>${outputFiles[0].text.replaceAll("</script", "<\\/script")}</script>`;
}

/** Polls until `read` gives something truthy, and resolves to that. */
export async function until(read, what = read.toString()) {
  for (let tries = 0; tries < 300; tries++) {
    const value = await read();
    if (value) return value;
    await sleep(100);
  }
  throw new Error(`Timed out waiting for ${what}`);
}

/**
 * A copy of a build that has been granted `hosts`, since no test can press the browser's own prompt.
 * With `settings`, its background script starts by storing them.
 */
export function grantedCopy(built, hosts, settings) {
  const folder = mkdtempSync(join(tmpdir(), "kedge-extension-"));
  cpSync(built, folder, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  writeFileSync(join(folder, "manifest.json"), JSON.stringify({ ...manifest, host_permissions: hosts }));
  if (settings) {
    const script = join(folder, "background.js");
    writeFileSync(script, `chrome.storage.local.set(${JSON.stringify(settings)});\n${readFileSync(script, "utf8")}`);
  }
  return folder;
}

export async function launch(built, hosts, options = {}) {
  const [folder, page] = [grantedCopy(built, hosts), await mockPage()];
  const args = [`--disable-extensions-except=${folder}`, `--load-extension=${folder}`, ...(options.args ?? [])];
  const context = await launchChromium({
    viewport: { width: 900, height: 640 },
    ...options,
    args,
    ignoreDefaultArgs: ["--disable-extensions"],
  });
  await context.route(/^https:/, (route) => route.fulfill({ contentType: "text/html", body: page }));
  const popup = await until(() => context.pages().find((open) => open.url().includes("welcome")), "the welcome page");
  const panel = await context.newPage();
  await panel.goto(new URL("/sidepanel.html", popup.url()).href);
  await panel.waitForSelector("kedge-inspector");
  const tabOf = (page) =>
    panel.evaluate(async (url) => (await chrome.tabs.query({})).findLast((tab) => tab.url === url).id, page.url());
  return {
    context,
    popup,
    panel,
    tabOf,
    /** Runs `read(memory, argument)` in the side panel. */
    memory: (read, argument) =>
      panel.evaluate(`(${read})(document.querySelector("kedge-inspector").memory, ${JSON.stringify(argument)})`),
    ask: (type, body) => panel.evaluate((message) => chrome.runtime.sendMessage(message), { type, body }),
    badge: async (page) =>
      panel.evaluate(
        async (tabId) =>
          [await chrome.action.getBadgeText({ tabId }), await chrome.action.getTitle({ tabId })].join(" "),
        await tabOf(page),
      ),
    async close() {
      await context.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export const composerOf = (page) => page.locator("textarea:visible, [contenteditable=true]:visible").first();
export const chipOf = (page) =>
  until(() => page.frames().find((frame) => frame.url().endsWith("/chip.html")), "the chip");

/** Types `text`, and waits until the chip has been told what it will be given. */
export async function type(page, text, expected = /Kedge adds|Nothing/) {
  await composerOf(page).click();
  await page.keyboard.insertText(text);
  const chip = await chipOf(page);
  await chip.getByRole("button", { name: expected }).waitFor();
  return chip;
}

/** Sends what is in the composer, and resolves to what the site received. */
export async function send(page, press = () => page.keyboard.press("Enter")) {
  const before = await page.evaluate(() => window.sent.length);
  await press();
  return until(() => page.evaluate((at) => window.sent[at], before), "the site to receive the message");
}
