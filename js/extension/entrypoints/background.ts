// The background script: the only part that a chat site's tab can reach the vault through.
import { type Browser, browser } from "@wxt-dev/browser";
import { defineBackground } from "wxt/utils/define-background";
import { disable, dropUnfinished, endPicking, grantWish, register, remove, wish } from "../background/access.js";
import { offer } from "../background/offers.js";
import { drop, notify, showHealth, stateOf, update } from "../background/tabs.js";
import { threadOf } from "../background/threads.js";
import { keepEarlier, record, release } from "../background/turns.js";
import { reopen, syncIfPaired, vault } from "../background/vault.js";
import type { ChatView, FromChip, FromPage, FromPanel, Reply } from "../shared/messages.js";
import { change, settings, type Settings, siteAt } from "../shared/settings.js";
import type { Site } from "../shared/sites.js";

type Handlers<T> = { [K in keyof T]?: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<R> : never };

/** The site at an address, if it is turned on. */
function enabledSite(url: string | undefined, current: Settings): Site | undefined {
  const origin = url && new URL(url).origin;
  return origin && current.enabled.includes(origin) ? siteAt(origin, current) : undefined;
}

async function forPage(url: string, tab: number): Promise<Handlers<FromPage>> {
  const current = await settings();
  const [site, { origin }] = [enabledSite(url, current), new URL(url)];
  const others = current.enterIsNewLine.filter((known) => known !== origin);
  return {
    async hello() {
      release(tab).catch(console.warn);
      if (!site) await showHealth(tab, undefined);
      return { site, paused: current.paused, enterIsNewLine: current.enterIsNewLine.includes(origin) };
    },
    picked: (parts) => endPicking(tab, parts),
    ...(site && {
      health: (health) => showHealth(tab, health),
      preview: async (preview) => void (await notify(tab, { notice: "preview", ...preview })),
      record: (turn) => record(site, tab, turn, current.paused),
      enterIsNewLine: (is) => change({ enterIsNewLine: is ? [...others, origin] : others }),
    }),
  };
}

async function forChip(url: string | undefined, tab: number): Promise<Handlers<FromChip>> {
  const current = await settings();
  const site = current.paused ? undefined : enabledSite(url, current);
  return {
    tell: (notice) => notify(tab, notice),
    pause: () => change({ paused: true }),
    ...(site && { offer: ({ draft, unticked }) => offer(site, tab, draft, unticked) }),
  };
}

/** The chat in a tab, unless Kedge is not to read it. */
async function chatIn(tab: number): Promise<{ site: Site; chat: ChatView } | undefined> {
  const site = enabledSite((await browser.tabs.get(tab)).url, await settings());
  const chat = site && ((await notify(tab, { notice: "read" })) as ChatView | undefined);
  return site && chat ? { site, chat } : undefined;
}

const forPanel: Handlers<FromPanel> = {
  enable: wish,
  disable,
  remove,
  async syncWith(syncUrl) {
    await change({ syncUrl });
    await reopen();
    syncIfPaired().catch(console.warn);
  },
  async status(tab) {
    const [{ health, latest }, open] = await Promise.all([stateOf(tab), chatIn(tab)]);
    const thread = open && (await threadOf(await vault(), open.site, open.chat, latest?.thread));
    return { health, thread, hasMessages: Boolean(open?.chat.messages.some(({ role }) => role === "user")) };
  },
  async carry({ thread, origin }) {
    const site = siteAt(origin, await settings());
    const { id } = await browser.tabs.create({ url: origin + (site?.newChat ?? "/") });
    if (id !== undefined) await update(id, { carried: thread });
  },
  async keepEarlier(tab) {
    const open = await chatIn(tab);
    return open ? keepEarlier(open.site, tab, open.chat) : 0;
  },
};

/** What a sender may ask for follows from where it runs, which the browser vouches for. */
async function handlersFor({ url = "", tab, frameId }: Browser.runtime.MessageSender): Promise<object> {
  const own = browser.runtime.getURL("/");
  if (url.startsWith(`${own}chip.html`)) return tab?.id === undefined ? {} : forChip(tab.url, tab.id);
  if (url.startsWith(own)) return forPanel;
  return tab?.id === undefined || tab.incognito || frameId !== 0 ? {} : forPage(url, tab.id);
}

async function onTabClosed(tab: number): Promise<void> {
  await Promise.all([release(tab), endPicking(tab)]).finally(() => drop(tab));
}

async function answer(type: string, body: unknown, sender: Browser.runtime.MessageSender): Promise<Reply> {
  try {
    const handler = Object.entries(await handlersFor(sender)).find(([name]) => name === type)?.[1] as
      ((body: unknown) => Promise<unknown>) | undefined;
    return handler ? { value: await handler(body) } : { error: `"${type}" is not allowed here` };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

async function onSettings(changes: Record<string, unknown>): Promise<void> {
  if (!["enabled", "added", "paused"].some((key) => key in changes)) return;
  await Promise.all(
    (await browser.tabs.query({})).map(({ id }) => id !== undefined && notify(id, { notice: "settings" })),
  );
}

export default defineBackground({
  type: "module",
  main() {
    browser.runtime.onMessage.addListener(({ type, body }: { type?: string; body: unknown }, sender, respond) => {
      if (type) void answer(type, body, sender).then(respond);
      return Boolean(type);
    });
    browser.runtime.onInstalled.addListener(({ reason }) => {
      void register();
      // Version 0.1 kept these lists of hashes beside the vault.
      void browser.storage.local.remove(["headers", "offRecord"]);
      if (reason === "install") void browser.tabs.create({ url: browser.runtime.getURL("/popup.html?welcome") });
    });
    browser.runtime.onStartup.addListener(() => void dropUnfinished().then(register));
    browser.permissions.onAdded.addListener(() => void grantWish());
    browser.permissions.onRemoved.addListener(() => void register());
    browser.storage.local.onChanged.addListener((changes) => void onSettings(changes).catch(console.warn));
    browser.tabs.onRemoved.addListener((tab) => void onTabClosed(tab).catch(console.warn));
    browser.alarms.onAlarm.addListener(() => void syncIfPaired().catch(console.warn));
    void browser.alarms
      .get("sync")
      .then((alarm) => (alarm ? undefined : browser.alarms.create("sync", { periodInMinutes: 2 })));
  },
});
