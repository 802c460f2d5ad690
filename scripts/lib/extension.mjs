// Builds the browser extension from the package.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./run.mjs";

/**
 * @param {"chrome" | "firefox"} browser
 * @param {"build" | "zip"} command `zip` builds too
 * @param {string} [folder] where to put it
 * @returns {string} the unpacked extension's folder
 */
export function buildExtension(browser, command, folder = join(root, "target/extension")) {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const env = { ...process.env, KEDGE_VERSION: version, KEDGE_OUT: folder };
  run("node", ["node_modules/wxt/bin/wxt.mjs", command, "js/extension", "--browser", browser], {
    env,
    stdio: command === "zip" ? "inherit" : ["ignore", "ignore", "inherit"],
  });
  return join(folder, `${browser}-mv3`);
}
