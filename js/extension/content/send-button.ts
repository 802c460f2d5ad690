// Telling a site's send button from its other buttons.
import type { Site } from "../shared/sites.js";
import { around, find } from "./page.js";

export const BUTTON = ["button", "[role=button]", "input[type=submit]"];
const SAYS_SEND = /send|submit|发送|提交/i;
const SAYS_OTHER = /stop|cancel|abort|clear|attach|upload|file|voice|mic|record|feedback|停止|取消|清空|上传/i;
/** How far out from the composer its buttons are looked for. */
const LEVELS = 6;

/** What a button is called. Its classes count only one by one, since a style's name can hold any word. */
function nameOf(button: HTMLElement): string {
  const classes = [...button.classList].filter((name) => /^[\w-]+$/.test(name));
  const attributes = ["id", "type", "value", "title", "aria-label", "data-testid"].map((name) =>
    button.getAttribute(name),
  );
  return [...attributes, ...classes, button.textContent?.slice(0, 40)].join(" ");
}

/** The nearest button that is called "send" or, failing that, the last of the nearest ones. */
function likeliest(composer: HTMLElement): HTMLElement | undefined {
  let unnamed: HTMLElement | undefined;
  for (let [box, level] = [composer.parentElement, 0]; box && level < LEVELS; box = box.parentElement, level++) {
    const buttons = [...box.querySelectorAll<HTMLElement>(BUTTON.join())].filter(
      (button) => button.checkVisibility() && !SAYS_OTHER.test(nameOf(button)),
    );
    const named = buttons.findLast((button) => SAYS_SEND.test(nameOf(button)));
    if (named) return named;
    const isAfter = (button: HTMLElement): boolean =>
      Boolean(composer.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING);
    unnamed ??= buttons.findLast(isAfter);
  }
  return unnamed;
}

/** On an added site it is looked for at each click, since many show the button only once there is text to send. */
export function isSendButton(site: Site, composer: HTMLElement, target: EventTarget | null): boolean {
  if (around(target, site.send ?? [])) return true;
  return !site.chatId && target instanceof Node && Boolean(likeliest(composer)?.contains(target));
}

/** Clicks the send button, which may have taken the place of the `target` that the user clicked. */
export function clickSend(site: Site, composer: HTMLElement, target: EventTarget | null): void {
  if (target instanceof Element && target.isConnected)
    target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  else (find(site.send, { visible: true }).at(-1) ?? likeliest(composer))?.click();
}
