// "Add this site": the user points at the composer, a message of theirs and an answer, and selectors are derived.
import { button, make, say } from "../shared/dom.js";
import { ask, type FromPage } from "../shared/messages.js";
import { newChatOf } from "../shared/sites.js";
import { EDITABLE } from "./composer.js";
import { type Box, clearest, moveTo, withinWindow } from "./placing.js";

const HINTS = { user: /user|human|question|query|sent/i, assistant: /assistant|\bai\b|bot|answer|response|model/i };
/** A counter, a hash, or a class that a style library made up and will make up differently. */
const GENERATED = /\d{3}|[0-9a-f]{8}|^(svelte|css|sc|st-emotion)-|^(?=.*[a-z]\d+[a-z])[a-z\d]{6,}$|[:«]r\w+[:»]/i;
const BAR = { width: 400, height: 52 };

/** The selectors that fit an element and may fit its like: no ids, and no value that looks like one. */
function traits(element: Element): string[] {
  const isStable = (value: string): boolean => value.length <= 40 && !GENERATED.test(value);
  const data = [...element.attributes].filter(
    ({ name, value }) => /^(data-|role$|name$|aria-label$)/.test(name) && isStable(value),
  );
  return [
    ...(element.localName.includes("-") ? [element.localName] : []),
    ...data.map(({ name, value }) => `[${CSS.escape(name)}="${CSS.escape(value)}"]`),
    ...[...element.classList].filter(isStable).map((name) => `.${CSS.escape(name)}`),
  ];
}

/** Selectors for messages like `picked` that fit nothing in or around the others, those named for the role first. */
function messageSelectors(picked: Element, others: Element[], hint: RegExp): string[] {
  const candidates: string[] = [];
  for (let at: Element | null = picked; at && !others.some((other) => at?.contains(other)); at = at.parentElement)
    candidates.push(...traits(at));
  const matches = (selector: string): Element[] => [...document.querySelectorAll(selector)];
  const apart = [...new Set(candidates)].filter(
    (selector) =>
      !matches(selector).some((match) => others.some((other) => match.contains(other) || other.contains(match))),
  );
  // A label may be translated, and a class such as "latest" may not fit older messages, so data comes first.
  const rank = (selector: string): number => (selector.startsWith("[data-") ? 0 : selector.startsWith("[") ? 2 : 1);
  const named = apart.filter((selector) => hint.test(selector.replace(/[_-]/g, " "))).sort((a, b) => rank(a) - rank(b));
  // Without a telling name, the outermost of those that match least is likeliest to be the whole message.
  const unnamed = apart
    .filter((selector) => !selector.startsWith("[aria-label"))
    .reverse()
    .sort((a, b) => matches(a).length - matches(b).length);
  return (named.length > 0 ? named : unnamed).slice(0, 3);
}

/** Selectors that fit the composer and no other box: by what it is or, failing that, by what it is in. */
function composerSelectors(composer: Element): string[] {
  const kind = composer.matches("textarea, input") ? composer.localName : "[contenteditable]";
  const namesOf = (element: Element): string[] => [
    ...(element.id && !GENERATED.test(element.id) ? [`#${CSS.escape(element.id)}`] : []),
    ...traits(element),
  ];
  const candidates = namesOf(composer).flatMap((name) => (/^[#.[]/.test(name) ? kind + name : []));
  for (let at = composer.parentElement; at; at = at.parentElement)
    candidates.push(...namesOf(at).map((name) => `${name} ${kind}`));
  const unique = candidates.filter((selector) => document.querySelectorAll(selector).length === 1);
  return unique.length > 0 ? unique.slice(0, 3) : [kind];
}

/** Places for the bar along the window's edges, then between them. */
function barPlaces(): Box[] {
  const lefts = [(innerWidth - BAR.width) / 2, innerWidth, 0];
  const between = Array.from({ length: innerHeight / BAR.height }, (_, row) => row * BAR.height);
  return [0, innerHeight, ...between.reverse()].flatMap((top) => lefts.map((left) => ({ left, top, ...BAR })));
}

/** Ends the picker that is open, if one is. */
let close: (() => void) | undefined;

export function pick(): void {
  close?.();
  const [host, prompt, outline] = [document.createElement("div"), make("span", { role: "status" }), make("div")];
  const stop = new AbortController();
  close = () => {
    stop.abort();
    host.remove();
  };
  const end = (parts?: Parameters<FromPage["picked"]>[0]): void => {
    close?.();
    void ask("picked", parts);
  };
  const cancel = button(say("cancel"), () => end());
  const bar = make("div", {}, prompt, cancel);
  bar.style.cssText =
    "position:fixed;z-index:2147483647;pointer-events:none;box-sizing:border-box;display:flex;gap:12px;align-items:center;justify-content:space-between;padding:0 14px;border-radius:12px;background:#0b6e75;color:#fff;font:14px/1.2 system-ui;box-shadow:0 6px 24px #0005";
  cancel.style.cssText =
    "pointer-events:auto;flex:none;padding:4px 10px;border:1px solid #fff8;border-radius:8px;background:none;color:inherit;font:inherit;cursor:pointer";
  outline.style.cssText =
    "position:fixed;top:-9px;z-index:2147483646;pointer-events:none;outline:2px solid #14b8a6;background:#14b8a622;border-radius:4px";
  host.attachShadow({ mode: "closed" }).append(outline, bar);
  document.documentElement.append(host);

  let picks: Element[] = [];
  const place = (): void => {
    // Once the composer has been picked it may be covered, and no message is ever behind it.
    const composer = picks[0]?.getBoundingClientRect();
    const over = composer && { ...BAR, left: composer.left + (composer.width - BAR.width) / 2, top: composer.top };
    moveTo(bar, over ? withinWindow(over) : clearest(barPlaces(), host));
  };
  const show = (problem = ""): void => {
    prompt.textContent = `${problem && say(problem)} ${say(`pick${picks.length + 1}`)}`.trim();
    place();
  };
  const choose = (target: Element): void => {
    const editable = target.closest(EDITABLE.join());
    if ((picks.length === 0) !== (editable !== null)) return show("pickAgain");
    const [composer, mine, answer] = (picks = [...picks, editable ?? target]);
    if (!composer || !mine || !answer) return show();
    const [user, assistant] = [
      messageSelectors(mine, [composer, answer], HINTS.user),
      messageSelectors(answer, [composer, mine], HINTS.assistant),
    ];
    if (user.length === 0 || assistant.length === 0) {
      picks = [composer];
      return show("pickAlike");
    }
    end({ composer: composerSelectors(composer), user, assistant, newChat: newChatOf(location) });
  };
  const options = { capture: true, signal: stop.signal };
  addEventListener(
    "click",
    (event) => {
      if (!event.isTrusted || event.target === host || !(event.target instanceof Element)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      choose(event.target);
    },
    options,
  );
  addEventListener(
    "pointerover",
    ({ target }) => {
      const {
        left = 0,
        top = 0,
        width = 0,
        height = 0,
      } = target instanceof Element && target !== host ? target.getBoundingClientRect() : {};
      Object.assign(outline.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    },
    options,
  );
  addEventListener("keydown", (event) => event.key === "Escape" && end(), options);
  addEventListener("pagehide", () => end(), options);
  for (const type of ["resize", "scrollend"]) addEventListener(type, place, options);
  show();
}
