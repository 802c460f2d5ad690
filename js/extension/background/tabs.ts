// What is known of each tab, kept in session storage so that it outlives the service worker but not the browser.
import { browser } from "@wxt-dev/browser";
import { say } from "../shared/dom.js";
import type { Health, Notice, Turn } from "../shared/messages.js";
import { settings } from "../shared/settings.js";
import type { Site } from "../shared/sites.js";

export interface TabState {
  health?: Health;
  /** The thread that this tab's next new chat continues. */
  carried?: string;
  /** The origin whose parts are being pointed out in this tab. */
  picking?: string;
  /** A new chat's first turn, held until the site gives the chat an id. */
  held?: { site: Site; turn: Turn; carried: string | undefined };
  /** Where the latest turn went. It has no thread if it was left out. */
  latest?: { key: string; thread?: string; trace?: string };
}

const keyOf = (tab: number): string => `tab ${tab}`;

export async function stateOf(tab: number): Promise<TabState> {
  const stored = await browser.storage.session.get(keyOf(tab));
  return (stored[keyOf(tab)] as TabState | undefined) ?? {};
}

export function update(tab: number, changes: TabState): Promise<void> {
  return navigator.locks.request(keyOf(tab), async () => {
    await browser.storage.session.set({ [keyOf(tab)]: { ...(await stateOf(tab)), ...changes } });
  });
}

export function drop(tab: number): Promise<void> {
  return browser.storage.session.remove(keyOf(tab));
}

/** A tab without the content script has nobody to tell, which is no fault. */
export function notify(tab: number, notice: Notice): Promise<unknown> {
  return browser.tabs.sendMessage(tab, notice).catch(() => undefined);
}

/** The badge says whether memory is on in the tab, and its title says why not. */
export async function showHealth(tabId: number, health: Health | undefined): Promise<void> {
  const state = health && (await settings()).paused ? "paused" : (health ?? "off");
  const text = {
    on: say("badgeOn"),
    paused: say("badgeOff"),
    temporary: say("badgeOff"),
    slow: "!",
    markup: "!",
    off: "",
  }[state];
  await Promise.all([
    update(tabId, { health }),
    browser.action.setBadgeText({ tabId, text }),
    browser.action.setBadgeBackgroundColor({
      tabId,
      color: text === "!" ? "#c2410c" : state === "on" ? "#0b6e75" : "#5b6770",
    }),
    browser.action.setTitle({ tabId, title: `Kedge: ${say(`health_${state}`)}` }),
  ]);
}
