// Reads the evaluation sets for the benchmarks of dates, masking and rules.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const folder = process.argv[2];
if (!folder) {
  console.error(`usage: node ${process.argv[1]} DATA_FOLDER [--misses]`);
  process.exit(2);
}

/** Whether to list the tuning cases that come out wrong. Held-out cases are never listed. */
export const showMisses = process.argv.includes("--misses");

/**
 * The records of a gzipped JSON or JSON Lines file in the data folder.
 * @param {string} name
 * @returns {any[]}
 */
export function records(name) {
  const text = gunzipSync(readFileSync(join(folder ?? "", name))).toString();
  if (!name.includes(".jsonl")) return JSON.parse(text);
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Shares of a whole, by name. */
export class Tally {
  /** @type {Map<string, { part: number, whole: number }>} */
  #rows = new Map();

  /**
   * @param {string} name
   * @param {number | boolean} part
   * @param {number} [whole]
   */
  add(name, part, whole = 1) {
    const row = this.#rows.get(name) ?? { part: 0, whole: 0 };
    this.#rows.set(name, { part: row.part + Number(part), whole: row.whole + whole });
  }

  print() {
    for (const [name, { part, whole }] of [...this.#rows].sort(([a], [b]) => a.localeCompare(b))) {
      console.log(`${name.padEnd(48)} ${((100 * part) / whole).toFixed(1).padStart(5)}%  (${part} of ${whole})`);
    }
  }
}
