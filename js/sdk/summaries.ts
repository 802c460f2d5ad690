// The three levels of summary, on their way from the core.
import { count, invalid } from "./arguments.js";
import { dated, type Undated } from "./dated.js";
import type { Driver } from "./driver.js";

export interface TurnSummary {
  /** At most 120 characters. */
  text: string;
  at: Date;
  /** The ids of the messages that the text comes from. */
  sources: string[];
}

/** Up to twelve turns on one topic. */
export interface Stretch {
  id: string;
  thread: string;
  text: string;
  from: Date;
  to: Date;
  /** The ids of all its messages. */
  sources: string[];
  turns: TurnSummary[];
}

/** Stretches on one subject, from any threads. */
export interface Theme {
  id: string;
  title: string;
  text: string;
  threads: string[];
  stretches: Stretch[];
}

type Sent = Omit<Undated<Stretch, "from" | "to">, "turns"> & { turns: Undated<TurnSummary, "at">[] };

function stretch(sent: Sent): Stretch {
  return {
    ...sent,
    from: new Date(sent.from),
    to: new Date(sent.to),
    turns: dated<TurnSummary, "at">(sent.turns, "at"),
  };
}

export function subjects(weights: Record<string, number> = {}): [string, number][] {
  const entries = Object.entries(weights);
  if (
    typeof weights !== "object" ||
    entries.some(([, weight]) => typeof weight !== "number" || !(weight >= 0 && weight <= 100))
  ) {
    throw invalid("subjects must give each subject a weight from 0 to 100");
  }
  return entries;
}

export async function summaries(driver: Driver, thread: object): Promise<Stretch[]> {
  return (await driver.call<Sent[]>("summaries", thread)).map(stretch);
}

export async function themes(driver: Driver, { scope, limit }: { scope?: string; limit?: number }): Promise<Theme[]> {
  const sent = await driver.call<(Omit<Theme, "stretches"> & { stretches: Sent[] })[]>("themes", [
    scope,
    count(limit, "limit", 0),
  ]);
  return sent.map((theme) => ({ ...theme, stretches: theme.stretches.map(stretch) }));
}
