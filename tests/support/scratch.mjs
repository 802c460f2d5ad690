import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folders = [];
process.on("exit", () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** An empty folder, deleted when the test file ends. */
export function scratchFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "kedge-")));
  return folders.at(-1);
}
