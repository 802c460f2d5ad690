// Small components that several views share.
import type { ComponentChildren, InputHTMLAttributes, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { useInspector } from "./context.js";
import { Icon, type IconName } from "./Icon.js";

export const PAGE = 50;

type Parent = { children?: ComponentChildren };
type Action = { label: string; onClick(): void };
type Control = InputHTMLAttributes<HTMLInputElement> & { label: string; hint?: string };

export function Button({ label, onClick, look = "", icon }: Action & { look?: string; icon?: IconName }): VNode {
  return (
    <button type="button" class={`button ${look}`} onClick={onClick}>
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}

/** `subject` tells it from the same button of other rows. */
export function IconButton({ icon, label, subject, onClick }: Action & { icon: IconName; subject: string }): VNode {
  const name = `${label}: ${clip(subject, 60)}`;
  return (
    <button type="button" class={`tool ${icon}`} title={label} aria-label={name} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function Link({ label, onClick }: Action): VNode {
  return (
    <button type="button" class="link" onClick={onClick}>
      {label}
    </button>
  );
}

export function Tag({ label, tone = "" }: { label: string; tone?: "" | "good" | "bad" | "warn" | "accent" }): VNode {
  return <span class={`tag ${tone}`}>{label}</span>;
}

export function Heading({ title, note, children }: Parent & { title: string; note?: string }): VNode {
  return (
    <div class="heading">
      <h2>{title}</h2>
      {children}
      {note && <p class="muted">{note}</p>}
    </div>
  );
}

export function Empty({
  icon,
  title,
  note,
  children,
}: Parent & { icon: IconName; title: string; note: string }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <p class="strong">{title}</p>
      <p class="muted">{note}</p>
      {children}
    </div>
  );
}

export function Row({ children, tools }: Parent & { tools?: ComponentChildren }): VNode {
  return (
    <li class="row">
      <div class="content">{children}</div>
      <div class="tools">{tools}</div>
    </li>
  );
}

type ListProps = { title?: string; note?: string; rows: VNode[]; onMore?(shown: number): void };

/** Rows, a page at a time, under a title and note if it has them. With no rows it draws nothing. */
export function List({ title, note, rows, onMore }: ListProps): VNode | null {
  const [shown, setShown] = useState(PAGE);
  if (rows.length === 0) return null;
  const showMore = (): void => {
    setShown(shown + PAGE);
    onMore?.(shown + PAGE);
  };
  return (
    <section>
      {title && <h3>{title}</h3>}
      {note && <p class="muted">{note}</p>}
      <ul class="list">{rows.slice(0, shown)}</ul>
      <More hidden={rows.length - shown} onClick={showMore} />
    </section>
  );
}

export function More({ hidden, onClick }: { hidden: number; onClick(): void }): VNode | null {
  const { words } = useInspector();
  return hidden > 0 ? <Button label={words.more(hidden)} look="wide" onClick={onClick} /> : null;
}

/** Small print, with dots between its parts. */
export function Meta({ parts }: { parts: ComponentChildren[] }): VNode {
  return <p class="meta">{parts.map((part) => (part ? <span>{part}</span> : null))}</p>;
}

/** Stored text, which may run in either direction. */
export function Stored({ text, look = "" }: { text: ComponentChildren; look?: string }): VNode {
  return (
    <p class={`stored ${look}`} dir="auto">
      {text}
    </p>
  );
}

/** A label around `children`, or else around an input with the other properties. */
export function Field({ label, hint, children, ...input }: Control): VNode {
  return (
    <label class="field">
      <span>{label}</span>
      {children ?? <input required autocomplete="off" {...input} />}
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function Checkbox({ label, ...input }: Control): VNode {
  return (
    <label class="check">
      <input {...(input as object)} type="checkbox" />
      {label}
    </label>
  );
}

/** A code to copy by hand or by button, under a note. */
export function Copyable({ label, note, code }: { label: string; note: string; code: string }): VNode {
  const [{ words }, box, [outcome, setOutcome]] = [useInspector(), useRef<HTMLTextAreaElement>(null), useState("")];
  const copy = async (): Promise<void> => {
    box.current?.select();
    const copied = await navigator.clipboard?.writeText(code).then(
      () => words.copied,
      () => undefined,
    );
    setOutcome(copied ?? words.copyByHand);
  };
  return (
    <>
      <p class="muted">{note}</p>
      <textarea ref={box} class="code" readonly rows={3} aria-label={label} value={code} />
      <div class="buttons">
        <Button label={words.copy} onClick={copy} />
        <span class="muted" role="status">
          {outcome}
        </span>
      </div>
    </>
  );
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
