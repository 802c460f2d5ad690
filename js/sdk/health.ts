// What `memory.health()` and the alert event hold. Shares are from 0 to 1, and `null` where nothing was measured.
import type { Fact } from "./facts.js";
import type { Recorded, Snapshot } from "./types.js";

export interface RuleHealth {
  id: string;
  text: string;
  /** Absent for a rule of several threads. */
  thread?: string;
  /** Its latest verdict; "unchecked" if it has no check, and "untested" until an answer has been checked. */
  status: "kept" | "broken" | "unchecked" | "untested";
  checked: number;
  kept: number;
  adherence: number | null;
  /** 1 if the first answer kept it. */
  turnsToFollow: number | null;
}

export interface BrokenRule extends RuleHealth {
  /** Of the latest violation. */
  reason: string;
  cause: "conflict" | "not_restated" | "never_followed" | "imitation" | "interruption" | "occasional";
  /** The cause and its remedy, in a sentence or two. */
  explanation: string;
}

export interface Health {
  /** Answers on which at least one rule was checked. */
  answers: number;
  adherence: number | null;
  /** The rules in force. */
  rules: RuleHealth[];
  /** By turn of the thread, from 1. */
  decay: { turn: number; checked: number; kept: number; adherence: number }[];
  /** The mean over the rules that have been followed. */
  turnsToFollow: number | null;
  /** How often the first answer after a cut, a change of topic, a document or a tool round kept every rule. */
  recovery: { interruptions: number; recovered: number; rate: number | null };
  /** The three rules broken most. */
  worst: BrokenRule[];
}

/** Adherence has been under 95% for three turns running. */
export interface Alert {
  thread: string;
  /** Over those three turns. */
  adherence: number;
  violations: Recorded["violations"];
  /** The rules that the last request restated. */
  anchors: string[];
  snapshot: Snapshot;
  facts: Fact[];
}
