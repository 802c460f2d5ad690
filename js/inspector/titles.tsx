// What threads are called, and links to them.
import type { VNode } from "preact";
import type { ThreadSummary } from "../sdk/index.js";
import { useInspector } from "./context.js";
import { clip, Link } from "./parts.js";
import type { Words } from "./words/index.js";

export type Titles = (thread: string) => string;

/** Forgotten words are left as asterisks, which make no title, and an id means nothing to the user. */
export function titleOf(words: Words, title = ""): string {
  return (
    title
      .replace(/\*{3,}/g, " ")
      .replace(/^[\s…]+$/, "")
      .trim() || words.untitled
  );
}

export function titlesOf(words: Words, threads: ThreadSummary[]): Titles {
  const titles = new Map(threads.map(({ id, title }) => [id, title]));
  return (id) => titleOf(words, titles.get(id));
}

type Props = { label(title: string): string; titles: Titles; thread: string; message?: string };

/** A link to a thread, or to one of its messages. `label` words it from the thread's title. */
export function ThreadLink({ label, titles, thread, message }: Props): VNode {
  const { go } = useInspector();
  return <Link label={label(clip(titles(thread), 36))} onClick={() => go({ view: "threads", thread, message })} />;
}
