// Modal dialogs, which hold every form and confirmation.
import { type Child, h, patch } from "./dom.js";
import type { Words } from "./words/index.js";

export interface Answers {
  text(name: string): string;
  has(name: string): boolean;
  /** Aborted when the dialog is closed. */
  signal: AbortSignal;
  /** Shows how the work is going. */
  progress(...content: Child[]): void;
}

export interface Question {
  title: string;
  body: Child;
  /** The main button's label. Without one, the dialog only informs. */
  action?: string;
  danger?: boolean;
  /** If it fails, the dialog stays open and says why. It may resolve to the dialog that follows. */
  submit?: (answers: Answers) => Promise<Question | void>;
}

/** `onClose` runs once the last of a chain of dialogs has closed. */
export function ask(parent: ParentNode, words: Words, question: Question, onClose: () => void): void {
  const [progress, problem] = [h("div"), h("p", { class: "problem", role: "alert" })];
  const closing = new AbortController();
  let next: Question | void;
  let busy = false;

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (busy) return;
    const data = new FormData(form);
    busy = true;
    problem.textContent = "";
    form.setAttribute("aria-busy", "true");
    try {
      next = await question.submit?.({
        text: (name) => String(data.get(name) ?? ""),
        has: (name) => data.has(name),
        signal: closing.signal,
        progress: (...content) => patch(progress, content),
      });
      dialog.close();
    } catch (error) {
      problem.textContent = words.error(error);
    }
    busy = false;
    form.removeAttribute("aria-busy");
    progress.replaceChildren();
  }

  function closed(): void {
    closing.abort();
    dialog.remove();
    if (next) ask(parent, words, next, onClose);
    else onClose();
  }

  const { title, body, action, danger } = question;
  const cancel = h(
    "button",
    { type: "button", class: "button", onclick: () => dialog.close() },
    action ? words.cancel : words.close,
  );
  const confirm = action && h("button", { class: `button ${danger ? "danger" : "primary"}` }, action);
  const form = h(
    "form",
    { onsubmit: submit },
    h("h2", { id: "dialog-title" }, title),
    body,
    progress,
    problem,
    h("div", { class: "buttons end" }, cancel, confirm),
  );
  const dialog: HTMLDialogElement = h("dialog", { "aria-labelledby": "dialog-title", onclose: closed }, form);
  parent.append(dialog);
  dialog.showModal();
}
