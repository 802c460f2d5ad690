// Installing from a git URL builds the package through `prepare`.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../support/browser.mjs";
import { scratchFolder } from "../support/scratch.mjs";
import { EXPECTED } from "./app/job.mjs";
import { newConsumer } from "./consumer.mjs";

test("an install from a git URL does the main job", async () => {
  const { folder, run } = newConsumer();
  rmSync(join(folder, "package-lock.json"));
  writeFileSync(join(folder, "package.json"), "{}");

  // A repository of the working tree as it stands, uncommitted changes included.
  const repository = scratchFolder();
  const git = (...args) => run("git", "-C", root, "--git-dir", repository, "--work-tree", root, ...args);
  await run("git", "init", "--bare", repository);
  await git("add", "--all");
  await git(
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--no-gpg-sign",
    "--message",
    "Test",
  );

  await run("npm", "install", `git+${pathToFileURL(repository)}`);
  assert.deepEqual(JSON.parse(await run(process.execPath, "server.mjs")), EXPECTED);
});
