// Builds the browser extension from the package, into target/extension.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./run.mjs";

/**
 * @param {"chrome" | "firefox"} browser
 * @param {"build" | "zip"} command `zip` builds too
 * @returns {string} the unpacked extension's folder
 */
export function buildExtension(browser, command) {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const env = { ...process.env, KEDGE_VERSION: version };
  run("node", ["node_modules/wxt/bin/wxt.mjs", command, "js/extension", "--browser", browser], {
    env,
    stdio: command === "zip" ? "inherit" : ["ignore", "ignore", "inherit"],
  });
  return join(root, "target/extension", `${browser}-mv3`);
}
