// Finding room on a page for Kedge's own parts.

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

const CONTROL = "a[href], button, input, select, textarea, summary, [role=button], [contenteditable=true]";
const CONTROL_COST = 20;
const STEP = 14;
const MARGIN = 6;

function hasTextAt(element: Element, x: number, y: number): boolean {
  return [...element.childNodes].some((node) => {
    if (!(node instanceof Text) || !node.data.trim()) return false;
    const range = document.createRange();
    range.selectNode(node);
    return [...range.getClientRects()].some(
      (line) => line.left <= x && x <= line.right && line.top <= y && y <= line.bottom,
    );
  });
}

/** How much of the page's text and controls a box would hide. */
function cost({ left, top, width, height }: Box, own: Element): number {
  let sum = 0;
  for (const y of [top + 1, top + height / 2, top + height - 1]) {
    for (let x = left + 1; x < left + width; x += STEP) {
      const element = document.elementsFromPoint(x, y).find((found) => found !== own);
      if (element) sum += element.closest(CONTROL) ? CONTROL_COST : Number(hasTextAt(element, x, y));
    }
  }
  return sum;
}

export function withinWindow(box: Box): Box {
  const { clientWidth } = document.documentElement;
  const [width, height] = [
    Math.min(box.width, clientWidth - 2 * MARGIN),
    Math.min(box.height, innerHeight - 2 * MARGIN),
  ];
  const clamp = (value: number, most: number): number => Math.max(MARGIN, Math.min(value, most - MARGIN));
  return { width, height, left: clamp(box.left, clientWidth - width), top: clamp(box.top, innerHeight - height) };
}

/** The first of `boxes` that hides nothing or, failing that, the one that hides least. `own` is Kedge's element. */
export function clearest(boxes: Box[], own: Element): Box {
  let best = { box: { left: 0, top: 0, width: 0, height: 0 }, cost: Infinity };
  for (const box of boxes.map(withinWindow)) {
    const hidden = cost(box, own);
    if (hidden < best.cost) best = { box, cost: hidden };
    if (hidden === 0) break;
  }
  return best.box;
}

export function moveTo(element: HTMLElement, box: Box): void {
  for (const side of ["left", "top", "width", "height"] as const) element.style[side] = `${box[side]}px`;
}
