// A modal dialog, open for as long as it is rendered.
import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon.js";
import { useWords } from "./settings.js";

interface Props {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, wide, onClose, children }: Props): JSX.Element {
  const [dialog, id, words] = [useRef<HTMLDialogElement>(null), useId(), useWords()];
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it, and not just removing it, gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class={wide ? "wide" : ""} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
      <button type="button" class="tool corner" aria-label={words.close} onClick={onClose}>
        <Icon name="close" />
      </button>
    </dialog>
  );
}
