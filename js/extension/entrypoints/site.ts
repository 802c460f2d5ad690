// The content script, which runs on the sites that the user has turned on.
import { browser } from "@wxt-dev/browser";
import { defineUnlistedScript } from "wxt/utils/define-unlisted-script";
import { ChipFrame } from "../content/chip-frame.js";
import { pick } from "../content/picker.js";
import { Recorder } from "../content/recorder.js";
import { Sender } from "../content/sender.js";
import { ask, type Health, onNotice } from "../shared/messages.js";

/** Not "input", which a page can make the browser fire, as trusted, through `execCommand`. */
const EVENTS = ["keydown", "beforeinput", "paste", "compositionend", "click"];

export default defineUnlistedScript(() => {
  // It is injected into open tabs when a site is turned on, and may be there already.
  const scope = globalThis as { kedgeIsHere?: boolean };
  if (scope.kedgeIsHere) return;
  scope.kedgeIsHere = true;

  const chip = new ChipFrame();
  let active: { recorder: Recorder; sender: Sender | undefined } | undefined;
  let reported: Health | undefined;
  const report = (health: Health): void => {
    if (health !== reported) ask("health", (reported = health)).catch(() => undefined);
  };
  const start = async (): Promise<void> => {
    const { site, paused } = await ask("hello");
    const known = active?.recorder;
    active?.sender?.stop();
    active = reported = undefined;
    if (!site) return known?.stop();
    known?.adapt(site, paused);
    const recorder = known ?? new Recorder(site, paused, report);
    active = { recorder, sender: paused ? undefined : new Sender(site, recorder, chip, report) };
    report(recorder.temporary ? "temporary" : "on");
  };

  // An extension that was updated or removed leaves this script behind, without an id.
  for (const type of EVENTS)
    addEventListener(type, (event) => browser.runtime?.id && active?.sender?.handle(event), true);
  onNotice((notice) => {
    if (notice.notice === "settings") void start();
    if (notice.notice === "pick") pick();
    if (notice.notice === "expand") chip.expand(notice.open);
  });
  void start();
});
