// The plain data that the SDK takes and returns.
import type { Alert } from "./health.js";
import type { KedgeError } from "./errors.js";
import type { Llm } from "./llm.js";
import type { Store } from "./store.js";
import type { SyncOptions, SyncStatus } from "./sync/types.js";

export type Format = "anthropic" | "openai-chat" | "openai-responses";
export type Role = "user" | "assistant" | "tool";
export type RedactLevel = "off" | "secrets" | "strict";

export interface RedactOptions {
  level?: RedactLevel;
  /** More to mask, as regular expressions. */
  patterns?: (string | RegExp)[];
}

export type Embed = (texts: string[]) => Promise<ArrayLike<number>[]> | ArrayLike<number>[];
/** Replaces the built-in embedding table. A new `id` re-indexes; without one, Kedge tells embedders apart by a probe. */
export type Embedder =
  | Embed
  | {
      id?: string;
      embed: Embed;
      /** Takes `data:` URLs, and gives vectors in the space of `embed`'s. */
      embedImages?: Embed;
    };

export interface MemoryOptions {
  /** One vault per user. It names the IndexedDB database. */
  name?: string;
  store?: Store;
  passphrase?: string;
  /** 32 bytes. */
  key?: Uint8Array | ArrayBuffer;
  recoveryCode?: string;
  sync?: SyncOptions;
  budget?: number;
  redact?: RedactLevel | RedactOptions;
  timeZone?: string;
  now?: () => Date;
  embedder?: Embedder;
  /** A model that improves facts, snapshots and summaries after each turn. */
  llm?: Llm;
  /** How much subjects weigh in summaries: 1 is neutral, and 0 leaves a subject out. */
  subjects?: Record<string, number>;
}

export interface ThreadOptions {
  format?: Format;
  fetch?: typeof fetch;
  /** With "stored", the app sends only the newest message and Kedge supplies the rest. */
  history?: "app" | "stored";
  scope?: string;
  private?: boolean;
  onTopicShift?: "cut";
  /** `fetch` asks once more when an answer that is not streamed breaks a rule. */
  retry?: boolean;
  budget?: number;
  limit?: number;
}

export interface PrepareOptions {
  format?: Format;
  budget?: number;
  limit?: number;
  /** `false` stores nothing. */
  record?: boolean;
  /** The ids of rules, facts and passages that this turn is not to be given, as a preview's trace listed them. */
  omit?: string[];
  /** The id of an answer to this same request that broke a rule. It leaves the history, and the rule is restated. */
  retryOf?: string;
}

export interface Addition {
  kind: "rule" | "fact" | "passage" | "snapshot" | "stage" | "withdrawal" | "attachment";
  id: string;
  text: string;
  why: string;
}

export interface LeftOut {
  kind: Addition["kind"] | "history" | "toolResult";
  id?: string;
  why: string;
}

export interface Reference {
  phrase: string;
  kind: string;
  message: string | null;
  excerpt: string | null;
  thread: string | null;
}

export interface Trace {
  id: string;
  /** Whether `record` can take an answer to this request. */
  recorded: boolean;
  /** The whole request: system, tools, media and additions. */
  tokens: number;
  exact: boolean;
  /** The share of `tokens` that is the document in hand, and so outside the budget. */
  documentTokens: number;
  budget: number;
  limit: number | null;
  cut: boolean;
  overBudget: boolean;
  topicShift: boolean;
  /** How many messages of the history went out, and how many did not. */
  kept: number;
  dropped: number;
  /** The snapshot and summary that open the window. */
  opening: string | null;
  added: Addition[];
  leftOut: LeftOut[];
  references: Reference[];
  /** `thread.fetch` asked Anthropic to drop thinking whose prefix could not be reproduced. */
  dropsBlocks: boolean;
}

export interface Check {
  forbid?: string[];
  require?: string[];
  pattern?: string | RegExp;
  endsWith?: string;
  maxWords?: number;
  format?: "json" | "table" | "bullets" | "numbered";
  /** The least cosine, between 0 and 1, of the answer with the rule's own text, such as a role. */
  similarity?: number;
}

export interface Pinned {
  id: string;
  /** Why the rule is too vague to follow, if it is. */
  warning?: string;
}

export interface Rule {
  id: string;
  text: string;
  /** Absent for a rule of every thread. */
  thread?: string;
  scope?: string;
  check?: Check;
  /** `check` follows from the wording, and was not given. */
  evident?: true;
  at: Date;
  trace: string;
  /** Where the user said it. Absent for a pinned rule. */
  source?: { message: string; thread: string };
}

export interface Violation {
  /** The rule's id. */
  rule: string;
  text: string;
  reason: string;
}

export interface Recorded {
  /** The answer's id, unless it was empty. */
  id?: string;
  violations: Violation[];
  /** The answer has neither words nor a tool call, so no rule was checked. */
  blank?: true;
}

/** A message in a provider's own shape. */
export interface ProviderMessage {
  role?: string;
  content?: unknown;
  [field: string]: unknown;
}

export interface AddedMessage {
  role: Role | "system";
  content: string | readonly unknown[];
  at?: Date;
}

export interface ThreadEntry {
  id: string;
  role: Role | "system";
  text: string;
  at: Date;
  attachments: string[];
  /** What the turn was given, on a user message that went through `prepare`. */
  turn: (Pick<Trace, "cut" | "topicShift" | "added" | "leftOut"> & { trace: string; rolledBack: boolean }) | null;
}

export interface Snapshot {
  role?: string;
  document?: string;
  constraints: string[];
  lastInstruction?: string;
}

export interface ThreadSummary {
  id: string;
  title: string;
  updatedAt: Date;
  snapshot: Snapshot;
  messageCount: number;
  scope?: string;
  mergedFrom?: string;
}

export interface Stages {
  start: string;
  /** Each stage, with those that may follow it. */
  moves: Record<string, string[]>;
}

export interface Stage {
  stage: string;
  next: string[];
  moves: { from: string; to: string; at: Date; trace: string }[];
}

export interface RecallOptions {
  limit?: number;
  thread?: string;
  scope?: string;
  role?: Role;
  /** Only messages with a step of this number, and only that step's text. */
  step?: number;
}

export interface Hit {
  id: string;
  thread: string;
  role: Role;
  text: string;
  at: Date;
  score: number;
  /** It taught a fact that has since been replaced. */
  outdated?: true;
}

export interface AuditEvent {
  at: Date;
  trace: string;
  action: "read" | "write" | "delete";
  call: string;
  /** How many things it touched, and the first eight of them. */
  count: number;
  ids: string[];
}

/** When `prepare` began, ended each of its first two phases, and ended, on the clock of `performance.now()`. */
export type Timing = Record<"start" | "intent" | "search" | "end", number>;

export interface Events {
  /** Something failed that no promise rejects for. */
  error: KedgeError;
  warning: { code: string; message: string };
  /** The vault changed, through this object or through sync. */
  change: undefined;
  /** A request was prepared, by `prepare` or by `thread.fetch`. */
  prepare: { thread: string; trace: Trace; timing: Timing };
  /** An answer was checked. These are numbers of rules. */
  checked: { thread: string; trace: string; kept: number; broken: number; unchecked: number };
  retry: { thread: string; trace: string; violations: Violation[] };
  alert: Alert;
  topicShift: { thread: string; message: string };
  cut: { thread: string; trace: string };
  violation: Violation & { thread: string; trace: string };
  /** The browser's answer to the request for persistent storage. */
  storage: { persistent: boolean };
  sync: SyncStatus;
}
