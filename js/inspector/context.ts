// What the element gives each of its views.
import type { Memory } from "../sdk/index.js";
import type { Question } from "./dialog.js";
import type { Child } from "./dom.js";
import type { Words } from "./words/index.js";

export const VIEWS = ["threads", "rules", "facts", "health", "activity", "sync", "data"] as const;
export type ViewName = (typeof VIEWS)[number];

/** Where the user is. */
export interface Place {
  view: ViewName;
  query?: string;
  thread?: string;
  /** A message of `thread` to bring into view. */
  message?: string;
  /** How many pages of a long list are shown. */
  pages?: number;
  /** Whether the activity lists reads and messages too. */
  everything?: boolean;
}

/** The `detail` of each event of the element. */
export interface InspectorEvents {
  "kedge-connect": { url: string };
  "kedge-disconnect": null;
  "kedge-clear": null;
  "kedge-thread": { thread: string };
}

export interface Context {
  memory: Memory;
  words: Words;
  place: Place;
  attribute(name: "name" | "sync-url" | "device-name" | "thread-action"): string | undefined;
  go(place: Place): void;
  /** Draws again, after changing part of the place. */
  redraw(change?: Partial<Place>): void;
  /** Opens a dialog. */
  ask(question: Question): void;
  /** Does `work`, then says `done` or what went wrong. */
  act(work: () => Promise<unknown>, done?: string): void;
  say(message: string): void;
  emit<E extends keyof InspectorEvents>(name: E, detail: InspectorEvents[E]): void;
}

export type View = (context: Context) => Promise<Child>;
