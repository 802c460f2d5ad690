// The built extension in Chromium. The chat sites' addresses are answered from here; nothing leaves the machine.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { build } from "esbuild";
import { buildExtension } from "../../scripts/lib/extension.mjs";
import { launchChromium } from "../support/browser.mjs";
import { scratchFolder } from "../support/scratch.mjs";

export const SITES = {
  Claude: "https://claude.ai/new",
  ChatGPT: "https://chatgpt.com/",
  Gemini: "https://gemini.google.com/app",
  DeepSeek: "https://chat.deepseek.com/",
};
/** Long enough for a page at rest to have been read, and whatever is to be recorded to be so. */
export const REST_MS = 3000;
/** The stand-in sites' saved chats by id, which every browser of a test file shares. */
export const chats = new Map();

const STYLE = `body{font:15px system-ui;max-width:640px;margin:24px auto 160px} #log>*{display:block;margin:10px 0;white-space:pre-wrap}
form{position:fixed;bottom:24px;width:640px;border:1px solid #bbb;border-radius:12px;padding:10px;background:#fff}
textarea,#say,[contenteditable]{display:block;width:100%;min-height:40px;white-space:pre-wrap;outline:0;border:0}`;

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
export async function until(read, what = read.toString(), seconds = 30) {
  for (let tries = 0; tries < seconds * 10; tries++) {
    const value = await read();
    if (value) return value;
    await sleep(100);
  }
  throw new Error(`Timed out waiting for ${what}`);
}

/** Answers every https address of a browser with the stand-in site. */
export async function standIn(context) {
  const body = await mockPage();
  await context.route(/^https:/, (route) => {
    const id = /\/api\/(\w+)$/.exec(route.request().url())?.[1];
    if (!id) return route.fulfill({ contentType: "text/html", body });
    if (route.request().method() === "PUT") chats.set(id, route.request().postDataJSON());
    return route.fulfill({ json: chats.get(id) ?? [] });
  });
}

const builds = {};
/** Each test file has a build of its own, since files run side by side. */
export const built = (browser = "chrome") => (builds[browser] ??= buildExtension(browser, "build", scratchFolder()));

/**
 * A copy of a build that has been granted `hosts`, since a headless browser has no prompt to press.
 * With `settings`, its background script starts by storing them.
 */
export function grantedCopy(original, hosts, settings) {
  const folder = scratchFolder();
  cpSync(original, folder, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  writeFileSync(join(folder, "manifest.json"), JSON.stringify({ ...manifest, host_permissions: hosts }));
  if (settings) {
    const script = join(folder, "background.js");
    writeFileSync(script, `chrome.storage.local.set(${JSON.stringify(settings)});\n${readFileSync(script, "utf8")}`);
  }
  return folder;
}

/** Starts Chromium with the extension, which has been granted the sites of `urls`. Options go to Playwright. */
export async function launch(urls, options = {}) {
  const hosts = urls.map((url) => new URL(url)).map(({ protocol, hostname }) => `${protocol}//${hostname}/*`);
  const folder = hosts.length > 0 ? grantedCopy(built(), hosts) : built();
  const args = [`--disable-extensions-except=${folder}`, `--load-extension=${folder}`, ...(options.args ?? [])];
  const context = await launchChromium({
    viewport: { width: 900, height: 640 },
    ...options,
    args,
    ignoreDefaultArgs: ["--disable-extensions"],
  });
  await standIn(context);
  const popup = await until(() => context.pages().find((open) => open.url().includes("welcome")), "the welcome page");
  const kedge = new Kedge(context, popup, await context.newPage());
  await kedge.openPanel();
  return kedge;
}

class Kedge {
  constructor(context, popup, panel) {
    Object.assign(this, { context, popup, panel });
  }

  async openPanel() {
    await this.panel.goto(new URL("/sidepanel.html", this.popup.url()).href);
    await this.panel.waitForSelector("kedge-inspector");
  }

  /** Runs `read(memory, argument)` in the side panel. */
  memory(read, argument) {
    return this.panel.evaluate(
      `(${read})(document.querySelector("kedge-inspector").memory, ${JSON.stringify(argument)})`,
    );
  }

  everything() {
    return this.memory(async (memory) => new TextDecoder().decode(await memory.export({ plaintext: true })));
  }

  /** The id and messages of each thread that has a message with `text` in it. */
  threadsWith(text) {
    return this.memory(async (memory, text) => {
      const read = async ({ id, mergedFrom }) => {
        const said = (await memory.thread(id).entries()).map((entry) => entry.text);
        return { id, mergedFrom, said };
      };
      const threads = await Promise.all((await memory.threads()).map(read));
      return threads.filter(({ said }) => said.some((message) => message.includes(text)));
    }, text);
  }

  /** Waits until exactly one thread has `said[0]`, and its messages are `said`. Resolves to that thread. */
  async stored(said) {
    let threads;
    const isRight = async () => {
      threads = await this.threadsWith(said[0]);
      return threads.length === 1 && isDeepStrictEqual(threads[0].said, said);
    };
    await until(isRight).catch(() =>
      assert.deepEqual(
        threads.map((thread) => thread.said),
        [said],
      ),
    );
    return threads[0];
  }

  async ask(type, body) {
    const reply = await this.panel.evaluate((message) => chrome.runtime.sendMessage(message), { type, body });
    assert.equal(reply.error, undefined);
    return reply.value;
  }

  settings(changes = {}) {
    return this.panel.evaluate(
      (changes) => chrome.storage.local.set(changes).then(() => chrome.storage.local.get()),
      changes,
    );
  }

  tabOf(page) {
    const find = async (url) => (await chrome.tabs.query({})).findLast((tab) => tab.url === url)?.id;
    return until(() => this.panel.evaluate(find, page.url()), "the tab");
  }

  /** Waits until the badge's text and title, joined, match. */
  badge(page, expected) {
    const read = async (tabId) => [
      await chrome.action.getBadgeText({ tabId }),
      await chrome.action.getTitle({ tabId }),
    ];
    return until(
      async () => expected.test((await this.panel.evaluate(read, await this.tabOf(page))).join(" ")),
      `the badge ${expected}`,
    );
  }

  async pause(page, paused) {
    await this.settings({ paused });
    await this.badge(page, paused ? /^off.*Paused/ : /^on/);
  }

  /** Turns on built-in sites, and others with the parts of the stand-in site. */
  async turnOn(urls) {
    const origins = urls.map((url) => new URL(url).origin);
    const parts = { composer: ["#say"], user: [".from-user"], assistant: [".from-bot"] };
    const own = urls.map((url) => new URL(url)).filter(({ host }) => host.endsWith(".example"));
    await this.settings({
      added: own.map(({ host, origin, pathname }) => ({ id: host, name: host, origin, newChat: pathname, ...parts })),
    });
    for (const origin of origins) await this.ask("enable", { origin, pick: false });
  }

  /** Opens a stand-in site until the test `t` ends. */
  async visit(t, url, badge = /^on/) {
    const page = await this.context.newPage();
    t.after(() => page.close());
    await page.goto(url);
    await idle(page);
    if (badge) await this.badge(page, badge);
    return page;
  }

  /** Has `thread` continued in a new tab, which is open until the test `t` ends. */
  async carry(t, thread, url) {
    const opening = this.context.waitForEvent("page");
    await this.ask("carry", { thread, origin: new URL(url).origin });
    const page = await opening;
    t.after(() => page.close());
    // The first load of a tab that the extension opens comes before the test can answer it.
    await page.goto(url).catch(() => page.goto(url));
    await this.badge(page, /^on/);
    return page;
  }

  /** The toolbar button's popup, as it is when pressed on `page`. */
  async popupOn(t, page) {
    await page.bringToFront();
    const [{ id }] = await this.panel.evaluate(() => chrome.tabs.query({ active: true, lastFocusedWindow: true }));
    const popup = await this.context.newPage();
    t.after(() => popup.close());
    await popup.addInitScript((tab) => (chrome.tabs.query = async () => [tab]), { id, url: page.url() });
    await popup.goto(new URL("/popup.html", this.popup.url()).href);
    return popup;
  }

  /** Adds the site of `page` by clicking its composer, a message and an answer. */
  async pick(page, message, answer) {
    await this.ask("enable", { origin: new URL(page.url()).origin, tab: await this.tabOf(page), pick: true });
    for (const part of [composerOf(page), page.getByText(message).first(), page.getByText(answer).first()])
      await part.click();
    await this.badge(page, /^on/);
  }

  close() {
    return this.context.close();
  }
}

export const composerOf = (page) => page.locator(":is(textarea, [contenteditable=true], input#say):visible").last();
export const textIn = (page) => composerOf(page).evaluate((box) => box.value ?? box.innerText);
export const idle = (page) => page.waitForFunction(() => window.isIdle());
export const chipOf = (page) =>
  until(() => page.frames().find((frame) => frame.url().includes("/chip.html")), "the chip");

/** Types `text`, and waits until the chip says what it will be given. */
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

/** Sends `text` without waiting for the chip, and waits for the answer. */
export async function say(page, text) {
  await composerOf(page).click();
  await page.keyboard.insertText(text);
  const sent = await send(page);
  await idle(page);
  return sent;
}

/** A seeded source of choices. `KEDGE_SEED` replaces the seed. */
export function chooser(seed) {
  let state = Number(process.env.KEDGE_SEED ?? seed);
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, of: (choices) => choices[below(choices.length)] };
}
