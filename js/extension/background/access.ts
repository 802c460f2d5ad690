// Turning sites on and off. The content script is registered for enabled sites alone.
import { browser } from "@wxt-dev/browser";
import type { FromPage, FromPanel } from "../shared/messages.js";
import { change, settings, siteAt } from "../shared/settings.js";
import { patternOf } from "../shared/sites.js";
import { notify, stateOf, update } from "./tabs.js";

const SCRIPT = "/site.js";
type Wish = Parameters<FromPanel["enable"]>[0];

function isGranted(origin: string): Promise<boolean> {
  return browser.permissions.contains({ origins: [patternOf(origin)] });
}

/** Makes the registration match the settings, and drops sites whose permission the user has taken back. */
export function register(): Promise<void> {
  return navigator.locks.request("register", async () => {
    const { enabled } = await settings();
    const granted = await Promise.all(enabled.map(isGranted));
    const kept = enabled.filter((_, at) => granted[at]);
    if (kept.length < enabled.length) await change({ enabled: kept });
    await browser.scripting.unregisterContentScripts();
    const matches = [...new Set(kept.map(patternOf))];
    // At the document's start, so that its listeners come before the page's.
    if (matches.length > 0)
      await browser.scripting.registerContentScripts([{ id: "site", js: [SCRIPT], matches, runAt: "document_start" }]);
  });
}

export async function wish(request: Wish): Promise<void> {
  await browser.storage.session.set({ wish: request });
  await grantWish();
}

/** Turns on the site that the user last asked for, once the browser has granted it. */
export function grantWish(): Promise<void> {
  return navigator.locks.request("wish", async () => {
    const { wish: request } = (await browser.storage.session.get("wish")) as { wish?: Wish };
    if (!request || !(await isGranted(request.origin))) return;
    await browser.storage.session.remove("wish");
    await change({ enabled: [...new Set([...(await settings()).enabled, request.origin])] });
    await register();
    for (const { id: tabId } of await browser.tabs.query({ url: patternOf(request.origin) })) {
      if (tabId === undefined) continue;
      await browser.scripting.executeScript({ target: { tabId }, files: [SCRIPT] }).catch(() => undefined);
      if (!request.pick || tabId !== request.tab) continue;
      await update(tabId, { picking: request.origin });
      await notify(tabId, { notice: "pick" });
    }
  });
}

export async function disable(origin: string): Promise<void> {
  const enabled = (await settings()).enabled.filter((known) => known !== origin);
  await change({ enabled });
  await register();
  if (!enabled.map(patternOf).includes(patternOf(origin))) {
    await browser.permissions.remove({ origins: [patternOf(origin)] }).catch(() => undefined);
  }
}

export async function remove(origin: string): Promise<void> {
  await disable(origin);
  const { added, enterIsNewLine } = await settings();
  await change({
    added: added.filter((site) => site.origin !== origin),
    enterIsNewLine: enterIsNewLine.filter((known) => known !== origin),
  });
}

/** Saves the parts that were pointed out in a tab. Without them, a site that was being added is given back. */
export async function endPicking(tab: number, parts?: Parameters<FromPage["picked"]>[0]): Promise<void> {
  const [{ picking: origin }, current] = await Promise.all([stateOf(tab), settings()]);
  if (!origin) return;
  await update(tab, { picking: undefined });
  const [known, { host }] = [siteAt(origin, current), new URL(origin)];
  if (!parts) return known ? undefined : disable(origin);
  const site = known ? { ...known, ...parts, newChat: known.newChat } : { id: host, name: host, origin, ...parts };
  await change({ added: [...current.added.filter((other) => other.origin !== origin), site] });
}

/** The browser may have been closed while a site was being added. */
export async function dropUnfinished(): Promise<void> {
  const current = await settings();
  for (const origin of current.enabled) if (!siteAt(origin, current)) await disable(origin);
}
