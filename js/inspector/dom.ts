// Builds DOM from data and patches it in place. No markup is ever parsed, so stored text stays text
// and the element works under Trusted Types.

export type Child = Node | string | number | false | null | undefined | Child[];
type Handler = (event: never) => unknown;
/** `on…` names are listeners. `key` tells siblings apart when a list is patched. */
export type Props = Record<string, string | number | boolean | undefined | Handler>;

const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit", "onkeydown", "onclose", "oncompositionend"] as const;

function nodes(children: Child[]): Node[] {
  return children.flatMap((child): Node[] => {
    if (Array.isArray(child)) return nodes(child);
    if (child === false || child === null || child === undefined || child === "") return [];
    return [typeof child === "object" ? child : document.createTextNode(String(child))];
  });
}

function fill<E extends Element>(element: E, props: Props, children: Child[]): E {
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === "function") Reflect.set(element, name, value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name === "key" ? "data-key" : name, value === true ? "" : String(value));
  }
  for (const node of nodes(children)) element.append(node);
  return element;
}

export function h<T extends keyof HTMLElementTagNameMap>(
  tag: T,
  props: Props = {},
  ...children: Child[]
): HTMLElementTagNameMap[T] {
  return fill(document.createElement(tag), props, children);
}

export function svg(tag: keyof SVGElementTagNameMap, props: Props = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

function identity(node: Node): string {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key") ?? ""}` : node.nodeName;
}

function update(old: Node, next: Node): void {
  if (!(old instanceof Element && next instanceof Element)) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  // Whether a <details> is open is the user's choice.
  for (const name of old.getAttributeNames())
    if (name !== "open" && !next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes)
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  for (const name of HANDLERS) Reflect.set(old, name, Reflect.get(next, name));
  patch(old, [...next.childNodes]);
}

/** Makes `parent`'s children look like `children`, reusing its nodes, so that focus, scrolling and typing survive. */
export function patch(parent: Node, children: Child[]): void {
  const spare = new Map<string, ChildNode[]>();
  for (const node of [...parent.childNodes].reverse()) {
    const alike = spare.get(identity(node)) ?? [];
    alike.push(node);
    spare.set(identity(node), alike);
  }
  const wanted = nodes(children).map((next) => {
    const old = spare.get(identity(next))?.pop();
    if (old) update(old, next);
    return old ?? next;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let place = parent.firstChild;
  for (const node of wanted) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}
