// Builds everything that the npm package ships: pkg/ from Rust, then dist/ from TypeScript.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fingerprint, stamp, stampOf } from "./fingerprint.mjs";
import { Failure, root, runPackage } from "./run.mjs";
import { needPackages } from "./toolchain.mjs";
import { buildModule, isBuilt, MODULES } from "./wasm.mjs";

function buildTypeScript() {
  const dist = join(root, "dist");
  const bindings = MODULES.map((module) => `pkg/${module}/kedge.d.ts`);
  const inputs = fingerprint(["js/sdk", "js/inspector", "tsconfig.json", ...bindings]);
  if (stampOf(dist) === inputs) return;
  rmSync(dist, { recursive: true, force: true });
  // `npm test` checks the types.
  runPackage("typescript/bin/tsc", ["--noCheck"]);
  stamp(dist, inputs);
}

/** Whether this build, and any that it starts, uses the `quick` profile. */
export function isQuick() {
  return process.env.KEDGE_PROFILE === "quick";
}

/**
 * Takes `--quick` out of a script's arguments and applies it.
 * @returns {string[]} the other arguments
 */
export function readArguments() {
  const args = process.argv.slice(2);
  if (args.includes("--quick")) process.env.KEDGE_PROFILE = "quick";
  return args.filter((arg) => arg !== "--quick");
}

/** @param {string[]} modules those to bring up to date; the others are built only if they are missing */
export function buildPackage(modules = MODULES) {
  const unknown = modules.find((module) => !MODULES.includes(module));
  if (unknown) throw new Failure(`There is no module "${unknown}". Choose from: ${MODULES.join(", ")}.`);
  needPackages();
  for (const module of MODULES) {
    if (modules.includes(module) || !isBuilt(module)) buildModule(module, isQuick() ? "quick" : "release");
  }
  buildTypeScript();
}
