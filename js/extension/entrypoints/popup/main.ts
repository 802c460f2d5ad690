// The popup: turning sites on, pausing, and continuing a chat elsewhere. It is also the page shown on installation.
import { browser } from "@wxt-dev/browser";
import { button, make, say } from "../../shared/dom.js";
import { ask } from "../../shared/messages.js";
import { change, settings, type Settings, siteAt } from "../../shared/settings.js";
import { BUILT_IN, patternOf, type Site } from "../../shared/sites.js";

const main = document.querySelector("main") as HTMLElement;
const isWelcome = new URLSearchParams(location.search).has("welcome");
main.classList.toggle("welcome", isWelcome);
document.documentElement.lang = say("language");

/** The browser's prompt may close the popup, so the background script is told first. It must stay in the click. */
function enable(origin: string, tab?: number, pick = false): void {
  void ask("enable", { origin, tab, pick });
  void browser.permissions.request({ origins: [patternOf(origin)] }).then((granted) => granted && pick && close());
}

function openPanel(windowId: number | undefined): void {
  const { sidebarAction } = browser as unknown as { sidebarAction?: { open(): Promise<void> } };
  const opening =
    sidebarAction?.open() ?? (windowId === undefined || isWelcome ? undefined : browser.sidePanel.open({ windowId }));
  if (!opening) void browser.tabs.create({ url: browser.runtime.getURL("/sidepanel.html") });
}

function earlierMessages(tab: number): HTMLElement {
  const result = make("p", { role: "status" });
  const keep = async (): Promise<void> => {
    result.textContent = await ask("keepEarlier", tab).then(
      (count) => (count > 0 ? say("earlierKept", count) : say("earlierNone")),
      () => say("earlierFailed"),
    );
  };
  const note = make("p", { className: "quiet" }, say("earlierNote"));
  const body = make("section", {}, note, button(say("earlierKeep"), keep, "main"), result);
  return make("details", {}, make("summary", {}, say("earlier")), body);
}

async function here(origin: string, tab: number, current: Settings, sites: Site[]): Promise<HTMLElement> {
  const [site, { health, thread, hasMessages }] = [siteAt(origin, current), await ask("status", tab)];
  const section = make("section", { className: "here" }, make("h2", {}, site?.name ?? new URL(origin).host));
  if (!site || !current.enabled.includes(origin)) {
    section.append(
      make("p", {}, say(site ? "health_off" : "unknownSite")),
      button(say(site ? "turnOnHere" : "addSite"), () => enable(origin, tab, !site), "main"),
    );
    return section;
  }
  const state = current.paused ? "paused" : (health ?? "on");
  section.append(
    make("p", { className: state === "slow" || state === "markup" ? "warning" : "" }, say(`health_${state}`)),
  );
  if (thread) {
    const targets = sites.filter((target) => current.enabled.includes(target.origin));
    const buttons = targets.map((target) => button(target.name, () => ask("carry", { thread, origin: target.origin })));
    section.append(make("h2", {}, say("continueIn")), make("div", { className: "targets" }, ...buttons));
  }
  if (hasMessages) section.append(earlierMessages(tab));
  section.append(button(say("pointAgain"), () => enable(origin, tab, true), "link"));
  return section;
}

async function show(): Promise<void> {
  const [current, [tab]] = await Promise.all([settings(), browser.tabs.query({ active: true, currentWindow: true })]);
  const sites = [
    ...BUILT_IN,
    ...current.added.filter(({ origin }) => BUILT_IN.every((site) => site.origin !== origin)),
  ];
  const row = ({ name, origin }: Site): HTMLElement => {
    const isOn = current.enabled.includes(origin);
    const toggle = button(
      say(isOn ? "turnOff" : "turnOn"),
      () => (isOn ? ask("disable", origin) : enable(origin)),
      isOn ? "" : "main",
    );
    toggle.ariaLabel = `${toggle.textContent}: ${name}`;
    const remove = button(say("remove"), () => ask("remove", origin), "link");
    remove.ariaLabel = `${remove.textContent}: ${name}`;
    const isAdded = current.added.some((site) => site.origin === origin);
    return make("li", {}, make("span", {}, name), isAdded && remove, toggle);
  };
  const pause = button(
    say(current.paused ? "resume" : "pause"),
    () => change({ paused: !current.paused }),
    current.paused ? "main" : "",
  );
  const origin = tab?.url?.startsWith("http") ? new URL(tab.url).origin : undefined;
  const parts = [
    make(
      "header",
      {},
      make("img", { src: "/icon/48.png", alt: "", width: 24, height: 24 }),
      make("h1", {}, "Kedge"),
      !isWelcome && pause,
    ),
    isWelcome && make("p", {}, say("welcome")),
    origin && tab?.id !== undefined && (await here(origin, tab.id, current, sites)),
    make("section", {}, make("h2", {}, say("sites")), make("ul", {}, ...sites.map(row))),
    button(say("openMemory"), () => openPanel(tab?.windowId)),
    make("p", { className: "quiet" }, say("privacy")),
  ];
  main.replaceChildren(...parts.filter((part) => part instanceof HTMLElement));
}

browser.storage.local.onChanged.addListener(() => void show());
void show();
