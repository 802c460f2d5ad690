// The box that the user types in: a textarea, a one-line input, or a rich editor such as ProseMirror or Quill.
// It is edited through `execCommand`, the one way that React, Svelte and those editors all take for the user's own.
import { blocksIn } from "../shared/text.js";
import { wordsOf } from "./page.js";

export const EDITABLE = [
  "textarea",
  "input:is(:not([type]), [type=text], [type=search])",
  "[contenteditable]:not([contenteditable=false])",
];
const GAP = "\n\n";

type Field = HTMLTextAreaElement | HTMLInputElement;
const isField = (box: HTMLElement): box is Field =>
  box instanceof HTMLTextAreaElement || box instanceof HTMLInputElement;
const dense = (text: string): string => text.replace(/[\s`]/g, "");
/** The gap before the blocks, and the blocks, as this box can hold them. */
const fitted = (box: HTMLElement, blocks: string): string =>
  box instanceof HTMLInputElement ? ` ${blocks.replace(/\n+/g, " ")}` : GAP + blocks;

export function textOf(box: HTMLElement): string {
  return isField(box) ? box.value : wordsOf(box);
}

/** A number that grows when a line is started. */
export function linesIn(box: HTMLElement): number {
  return isField(box) ? box.value.split("\n").length : box.querySelectorAll("p, div, li, br").length;
}

/** Does an edit in the box, then puts the caret back where the user had it. */
function keepingCaret(box: HTMLElement, edit: () => void): void {
  const selection = getSelection();
  box.focus({ preventScroll: true });
  // A disabled box takes no focus, and the edit would go to whatever has it.
  if (!box.contains(document.activeElement)) return;
  if (isField(box)) {
    const [start, end] = [box.selectionStart, box.selectionEnd];
    edit();
    box.setSelectionRange(start, end);
  } else {
    const range = selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
    edit();
    if (range && box.contains(range.startContainer))
      selection?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  }
}

function endOf(box: HTMLElement): [Node, number] {
  let last: Node = box;
  while (last.lastChild instanceof HTMLElement && last.lastChild.isContentEditable && last.lastChild.tagName !== "BR")
    last = last.lastChild;
  return [last, last.childNodes.length];
}

/**
 * Types `blocks` after the user's words, and says whether they arrived whole; if not, the box is as it was. The box
 * keeps the focus, since ProseMirror is slow to take in an edit once it has lost that.
 */
export function append(box: HTMLElement, blocks: string): boolean {
  const [before, text] = [textOf(box), fitted(box, blocks)];
  let isWhole = false;
  keepingCaret(box, () => {
    if (isField(box)) box.setSelectionRange(before.length, before.length);
    else getSelection()?.collapse(...endOf(box));
    document.execCommand("insertText", false, text);
    const after = textOf(box);
    isWhole = dense(after).startsWith(dense(before)) && dense(after).includes(dense(text));
    if (!isWhole && after !== before) document.execCommand("undo");
  });
  return isWhole;
}

/** Where `text` is in a rich editor: the first place, or the end of the last. */
function placeOf(box: HTMLElement, text: string, which: "start" | "end"): [Text, number] | undefined {
  const [walker, nodes] = [document.createTreeWalker(box, NodeFilter.SHOW_TEXT), [] as Text[]];
  while (walker.nextNode()) if (walker.currentNode.nodeValue?.includes(text)) nodes.push(walker.currentNode as Text);
  const node = nodes.at(which === "start" ? 0 : -1);
  return node && [node, which === "start" ? node.data.indexOf(text) : node.data.lastIndexOf(text) + text.length];
}

/** Removes what `append` added, and keeps whatever the user has typed since. */
export function takeBack(box: HTMLElement, blocks: string): void {
  if (!blocks || blocksIn(textOf(box)).length === 0) return;
  const focused = document.activeElement;
  const [opening, closing] = [blocks.slice(0, blocks.indexOf("]") + 1), blocks.slice(blocks.lastIndexOf("["))];
  keepingCaret(box, () => {
    if (isField(box)) {
      const [start, end] = [box.value.indexOf(opening), box.value.lastIndexOf(closing)];
      if (start < 0 || end < start) return;
      const gap = /(\n\n?| )?$/.exec(box.value.slice(Math.max(0, start - GAP.length), start))?.[0] ?? "";
      box.setSelectionRange(start - gap.length, end + closing.length);
    } else {
      const [start, end, selection] = [placeOf(box, opening, "start"), placeOf(box, closing, "end"), getSelection()];
      if (!start || !end) return;
      selection?.setBaseAndExtent(...end, ...start);
      for (let nth = 0; nth < GAP.length; nth++) selection?.modify("extend", "backward", "character");
    }
    document.execCommand("delete");
  });
  if (focused instanceof HTMLElement && focused !== box) focused.focus({ preventScroll: true });
}
