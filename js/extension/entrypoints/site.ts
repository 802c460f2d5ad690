// The content script, which runs on the sites that the user has turned on.
import { browser } from "@wxt-dev/browser";
import { defineUnlistedScript } from "wxt/utils/define-unlisted-script";
import { ChipFrame } from "../content/chip-frame.js";
import { chatOf } from "../content/page.js";
import { pick } from "../content/picker.js";
import { Recorder } from "../content/recorder.js";
import { Sender } from "../content/sender.js";
import { Watcher } from "../content/watcher.js";
import { ask, type Health, onNotice } from "../shared/messages.js";

/** Not "input", which a page can make the browser fire, as trusted, through `execCommand`. */
const EVENTS = ["keydown", "beforeinput", "paste", "compositionend", "click", "beforeunload"];

export default defineUnlistedScript(() => {
  // It is injected into open tabs when a site is turned on, and may be there already.
  const scope = globalThis as { kedgeIsHere?: boolean };
  if (scope.kedgeIsHere) return;
  scope.kedgeIsHere = true;

  const chip = new ChipFrame();
  let watcher: Watcher | undefined;
  /** Exists only while Kedge records, so nothing that it saw outlasts a pause. */
  let active: { recorder: Recorder; sender: Sender } | undefined;
  let reported: Health | undefined;
  let starts = 0;

  const report = (health: Health): void => {
    if (health !== reported) ask("health", (reported = health)).catch(() => undefined);
  };
  const onChange = (): void => {
    if (watcher?.isTemporary) report("temporary");
    else if (reported === "temporary") report("on");
    active?.sender.look();
    if (active?.recorder.look()) watcher?.lookAgain();
  };
  const stop = (): void => {
    active?.sender.stop();
    active?.recorder.leave();
    active = reported = undefined;
  };
  const start = async (): Promise<void> => {
    stop();
    const nth = ++starts;
    const { site, paused, enterIsNewLine } = await ask("hello");
    if (nth !== starts) return;
    if (!site) return void (watcher = void watcher?.stop());
    watcher ??= new Watcher(site, onChange);
    watcher.site = site;
    const recorder = new Recorder(watcher, report);
    if (!paused) active = { recorder, sender: new Sender(watcher, recorder, chip, report, enterIsNewLine) };
    report(watcher.isTemporary ? "temporary" : "on");
  };

  // An extension that was updated or removed leaves this script behind, without an id.
  for (const type of EVENTS)
    addEventListener(type, (event) => event.isTrusted && browser.runtime?.id && active?.sender.handle(event), true);
  addEventListener("pagehide", (event) => event.isTrusted && stop());
  // A page that comes back from the browser's cache has missed any change of settings.
  addEventListener("pageshow", (event) => event.isTrusted && event.persisted && void start());
  onNotice((notice) => {
    if (notice.notice === "settings") return void start();
    if (notice.notice === "pick") return pick();
    if (notice.notice !== "read") return chip.hear(notice);
    return active && watcher && !watcher.isTemporary ? chatOf(watcher.site, Infinity) : undefined;
  });
  void start();
});
