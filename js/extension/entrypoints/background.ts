// The background script: the only part that a chat site's tab can reach the vault through.
import { type Browser, browser } from "@wxt-dev/browser";
import { defineBackground } from "wxt/utils/define-background";
import { disable, grantWish, register, wish } from "../background/access.js";
import { compose, preview, record } from "../background/chats.js";
import { note } from "../background/notes.js";
import { drop, notify, showHealth, stateOf, update } from "../background/tabs.js";
import { reopen, syncIfPaired } from "../background/vault.js";
import type { FromChip, FromPage, FromPanel, Reply } from "../shared/messages.js";
import { change, settings, siteAt } from "../shared/settings.js";

type Handlers<T> = { [K in keyof T]?: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<R> : never };

async function forPage(origin: string, tab: number): Promise<Handlers<FromPage>> {
  const current = await settings();
  const isEnabled = current.enabled.includes(origin);
  const site = isEnabled ? siteAt(origin, current) : undefined;
  return {
    async hello() {
      if (!site) await showHealth(tab, undefined);
      return { site, paused: current.paused };
    },
    ...(isEnabled && {
      offRecord: (turn) => note("offRecord", [turn]),
      health: (health) => showHealth(tab, health),
      async picked(selectors) {
        const { host } = new URL(origin);
        const added = { ...(site ?? { id: host, name: host, origin, newChat: "/" }), ...selectors };
        await change({ added: [...current.added.filter((known) => known.origin !== origin), added] });
      },
    }),
    ...(site &&
      !current.paused && {
        preview: (draft) => preview(site, tab, draft),
        compose: (draft) => compose(site, tab, draft),
        record: (seen) => record(site, tab, seen),
      }),
  };
}

function forChip(tab: number): Handlers<FromChip> {
  return {
    chip: () => stateOf(tab).then(({ items, removed }) => ({ items, removed })),
    remove: (removed) => update(tab, { removed }),
    expand: (open) => notify(tab, { notice: "expand", open }),
    pause: () => change({ paused: true }),
  };
}

const forPanel: Handlers<FromPanel> = {
  enable: wish,
  disable,
  status: (tab) => stateOf(tab).then(({ health, thread }) => ({ health, thread })),
  async carry({ thread, origin }) {
    const site = siteAt(origin, await settings());
    const { id } = await browser.tabs.create({ url: origin + (site?.newChat ?? "/") });
    if (id !== undefined) await update(id, { carried: thread });
  },
};

/** What a sender may ask for follows from where it runs, which the browser vouches for. */
async function handlersFor({ url = "", tab, frameId }: Browser.runtime.MessageSender): Promise<object> {
  const own = browser.runtime.getURL("/");
  if (url.startsWith(`${own}chip.html`)) return tab?.id === undefined ? {} : forChip(tab.id);
  if (url.startsWith(own)) return forPanel;
  return tab?.id === undefined || tab.incognito || frameId !== 0 ? {} : forPage(new URL(url).origin, tab.id);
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
  if ("syncUrl" in changes) await reopen().then(syncIfPaired);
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
      if (reason === "install") void browser.tabs.create({ url: browser.runtime.getURL("/popup.html?welcome") });
    });
    browser.runtime.onStartup.addListener(() => void register());
    browser.permissions.onAdded.addListener(() => void grantWish());
    browser.permissions.onRemoved.addListener(() => void register());
    browser.storage.local.onChanged.addListener((changes) => void onSettings(changes).catch(console.warn));
    browser.tabs.onRemoved.addListener((tab) => void drop(tab));
    browser.alarms.onAlarm.addListener(() => void syncIfPaired().catch(console.warn));
    void browser.alarms
      .get("sync")
      .then((alarm) => (alarm ? undefined : browser.alarms.create("sync", { periodInMinutes: 2 })));
  },
});
