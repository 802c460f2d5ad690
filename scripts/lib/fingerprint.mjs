// Tells whether a build output is up to date, by the content of its inputs.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "./run.mjs";

const STAMP = ".fingerprint";

/**
 * The files at or under a path, in a fixed order.
 * @param {string} path absolute, or relative to the repository's root
 * @returns {string[]}
 */
export function filesUnder(path) {
  const stat = statSync(resolve(root, path), { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return stat ? [path] : [];
  const names = readdirSync(resolve(root, path)).filter((name) => name !== "node_modules");
  return names.sort().flatMap((name) => filesUnder(`${path}/${name}`));
}

/**
 * @param {string[]} paths files and folders, relative to the repository's root
 * @param {unknown} settings whatever else decides the output
 */
export function fingerprint(paths, settings = null) {
  const hash = createHash("sha256").update(JSON.stringify(settings));
  for (const file of paths.flatMap(filesUnder)) {
    const bytes = readFileSync(join(root, file));
    hash.update(`\0${file}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest("hex").slice(0, 24);
}

/**
 * The fingerprint that `folder` was built from, if its build finished.
 * @param {string} folder
 */
export function stampOf(folder) {
  return existsSync(join(folder, STAMP)) ? readFileSync(join(folder, STAMP), "utf8") : undefined;
}

/**
 * @param {string} folder
 * @param {string} inputs
 */
export function stamp(folder, inputs) {
  writeFileSync(join(folder, STAMP), inputs);
}
