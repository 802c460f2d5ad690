// "Add this site": the user points at the composer, a message of theirs and an answer, and selectors are derived.
import { button, make, say } from "../shared/dom.js";
import { ask } from "../shared/messages.js";

const HINTS = { user: /user|human|question|query|sent/i, assistant: /assistant|\bai\b|bot|answer|response|model/i };
const SEND = [
  "button[type=submit]",
  "button[id*=send i]",
  "button[id*=submit i]",
  "button[data-testid*=send i]",
  "button[aria-label*=send i]",
];

/** The selectors that fit an element and may fit its like: no ids, and no value that looks like one. */
function traits(element: Element): string[] {
  const isStable = (value: string): boolean => value.length <= 40 && !/\d{3}|[0-9a-f]{8}/i.test(value);
  const data = [...element.attributes].filter(
    ({ name, value }) => /^(data-|role$|name$)/.test(name) && isStable(value),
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
  const named = apart.filter((selector) => hint.test(selector.replace(/[_-]/g, " ")));
  // Without a telling name, the outermost of those that match least is likeliest to be the whole message.
  const unnamed = apart.reverse().sort((a, b) => matches(a).length - matches(b).length);
  return (named.length > 0 ? named : unnamed).slice(0, 3);
}

function composerSelectors(composer: Element): string[] {
  const kind = composer.localName === "textarea" ? "textarea" : "[contenteditable]";
  const unique = traits(composer)
    .map((trait) => kind + trait)
    .filter((selector) => /^[\w[\]]+[.[]/.test(selector) && document.querySelectorAll(selector).length === 1);
  return [
    ...(composer.id ? [`#${CSS.escape(composer.id)}`] : []),
    ...unique.slice(0, 2),
    ...(unique.length > 0 || composer.id ? [] : [kind]),
  ];
}

function sendSelectors(composer: Element): string[] {
  let box = composer.parentElement;
  while (box && !box.querySelector(SEND.join())) box = box.parentElement;
  const send = box?.querySelector(SEND.join());
  return send?.id
    ? [`#${CSS.escape(send.id)}`]
    : SEND.filter((selector) => send?.matches(selector) && document.querySelectorAll(selector).length === 1);
}

export function pick(): void {
  const [host, prompt, outline] = [document.createElement("div"), make("span", { role: "status" }), make("div")];
  const stop = new AbortController();
  const end = (): void => {
    stop.abort();
    host.remove();
  };
  const cancel = button(say("cancel"), end);
  const bar = make("div", {}, prompt, cancel);
  bar.style.cssText =
    "position:fixed;z-index:2147483647;pointer-events:none;top:16px;left:50%;translate:-50%;display:flex;gap:16px;align-items:center;padding:12px 16px;border-radius:12px;background:#0b6e75;color:#fff;font:15px system-ui;box-shadow:0 6px 24px #0005";
  cancel.style.cssText =
    "pointer-events:auto;padding:4px 10px;border:1px solid #fff8;border-radius:8px;background:none;color:inherit;font:inherit;cursor:pointer";
  outline.style.cssText =
    "position:fixed;z-index:2147483646;pointer-events:none;outline:2px solid #14b8a6;background:#14b8a622;border-radius:4px";
  host.attachShadow({ mode: "closed" }).append(outline, bar);
  document.documentElement.append(host);

  let picks: Element[] = [];
  const show = (problem = ""): void =>
    void (prompt.textContent = `${problem && say(problem)} ${say(`pick${picks.length + 1}`)}`.trim());
  const choose = (target: Element): void => {
    const editable = target.closest("textarea, [contenteditable]:not([contenteditable=false])");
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
    void ask("picked", { composer: composerSelectors(composer), send: sendSelectors(composer), user, assistant });
    end();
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
  show();
}
