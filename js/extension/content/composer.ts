// The box that the user types in: a textarea, or a rich editor such as ProseMirror or Quill.
import { wordsOf } from "./page.js";

export function textOf(composer: HTMLElement): string {
  return composer instanceof HTMLTextAreaElement || composer instanceof HTMLInputElement
    ? composer.value
    : wordsOf(composer);
}

const dense = (text: string): string => text.replace(/\s/g, "");

/**
 * Types `text` at the end, and says whether it arrived; if not, the composer is as it was. `execCommand` is
 * the one way of editing that React, ProseMirror and Quill all take for the user's own.
 */
export function append(composer: HTMLElement, text: string): boolean {
  const before = textOf(composer);
  composer.focus();
  if (composer instanceof HTMLTextAreaElement) {
    composer.setSelectionRange(before.length, before.length);
  } else {
    let last: Node = composer;
    while (last.lastChild instanceof HTMLElement && last.lastChild.isContentEditable && last.lastChild.tagName !== "BR")
      last = last.lastChild;
    getSelection()?.collapse(last, last.childNodes.length);
  }
  document.execCommand("insertText", false, text);
  const after = textOf(composer);
  if (
    dense(after).replaceAll("`", "").startsWith(dense(before).replaceAll("`", "")) &&
    dense(after).includes(dense(text))
  )
    return true;
  if (after !== before) document.execCommand("undo");
  return false;
}
