import { browser } from "@wxt-dev/browser";

export function say(key: string, ...values: (string | number)[]): string {
  return browser.i18n.getMessage(key, values.map(String));
}

/** An element. Children that are strings become text, never markup. */
export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string | false | undefined)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function button(label: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return make("button", { type: "button", className, onclick }, label);
}
