// The example chat in Chromium.
import assert from "node:assert/strict";
import { after } from "node:test";
import { launchChromium } from "../support/browser.mjs";
import { answerTo, streamOf } from "../support/chat.mjs";
import { demoFor } from "./support.mjs";

const browser = await launchChromium({ viewport: { width: 1360, height: 860 } });
after(() => browser.close());

const KEYS = { ANTHROPIC_API_KEY: "test-key", OPENAI_API_KEY: "test-key" };
const MODELS = { anthropic: "claude-sonnet-5-6", openai: "gpt-5.5" };

/** Each server has a port of its own, and so a vault of its own. With a `provider`, the stand-in answers as that. */
export async function openDemo(t, { provider, ...options } = {}) {
  const { url, upstream } = await demoFor(t, provider ? { env: KEYS } : options);
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  t.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  if (provider) {
    const settings = JSON.stringify({ provider, model: MODELS[provider] });
    await page.addInitScript((settings) => (localStorage.settings ??= settings), settings);
  }
  await page.goto(url);
  await page.locator(".welcome").waitFor();
  return { page, upstream, press: (name, within = page) => within.getByRole("button", { name }).first().click() };
}

export const idle = (within) => within.locator('[role="log"][aria-busy="false"]').waitFor({ timeout: 120_000 });

export async function send(within, text) {
  await within.locator("textarea").fill(text);
  await within.locator("textarea").press("Enter");
}

export async function say(within, text) {
  await send(within, text);
  await within.locator(".question", { hasText: text }).waitFor();
  await idle(within);
}

/** Starts a provider's stream and writes `text`. Returns the events that would finish it. */
export function begin(response, provider, text) {
  const format = provider === "openai" ? "openai-chat" : provider;
  const events = streamOf(format, answerTo(format, {}, { text }).response);
  const end = events.splice(provider === "openai" ? -2 : text ? -3 : -2);
  response.writeHead(200, { "content-type": "text/event-stream" }).write(events.join(""));
  return end.join("");
}
