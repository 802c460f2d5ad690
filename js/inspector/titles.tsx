// What threads are called, and links to them.
import type { VNode } from "preact";
import type { ThreadSummary } from "../sdk/index.js";
import { useInspector } from "./context.js";
import { clip, Link } from "./parts.js";

export type Titles = (thread: string) => string;

export function titlesOf(threads: ThreadSummary[]): Titles {
  const titles = new Map(threads.map(({ id, title }) => [id, title]));
  return (id) => titles.get(id) || id;
}

type Props = { label(title: string): string; titles: Titles; thread: string; message?: string };

/** A link to a thread, or to one of its messages. `label` words it from the thread's title. */
export function ThreadLink({ label, titles, thread, message }: Props): VNode {
  const { go } = useInspector();
  return <Link label={label(clip(titles(thread), 36))} onClick={() => go({ view: "threads", thread, message })} />;
}
