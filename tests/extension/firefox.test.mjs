import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchFirefox, root, serve } from "../support/browser.mjs";
import { built, grantedCopy, mockPage, REST_MS, send, until } from "./harness.mjs";

test("the Firefox build passes web-ext lint, declares what it transmits, and remembers in Firefox", async (t) => {
  const firefoxBuild = built("firefox");
  const lint = [
    "node_modules/web-ext/bin/web-ext.js",
    "lint",
    "--no-config-discovery",
    "--output",
    "json",
    "--source-dir",
    firefoxBuild,
  ];
  const report = JSON.parse(
    execFileSync("node", lint, { cwd: root, env: { ...process.env, NO_UPDATE_NOTIFIER: "1" } }),
  );
  assert.deepEqual(report.errors, []);
  const { gecko } = JSON.parse(readFileSync(join(firefoxBuild, "manifest.json"), "utf8")).browser_specific_settings;
  assert.ok(gecko.data_collection_permissions.required.includes("personalCommunications"));

  // The copy starts with a loopback site turned on, since Firefox lets no test into the extension's own pages.
  const html = await mockPage();
  const server = await serve({
    handle: (_, response) => response.writeHead(200, { "content-type": "text/html" }).end(html),
  });
  const site = {
    id: "own",
    name: "Own",
    origin: server.url,
    newChat: "/",
    composer: ["#say"],
    user: [".from-user"],
    assistant: [".from-bot"],
  };
  const folder = grantedCopy(firefoxBuild, ["http://127.0.0.1/*"], { enabled: [server.url], added: [site] });
  const browser = await launchFirefox();
  t.after(async () => (await browser.close(), await server.close()));
  await browser.installExtension(folder);
  const page = await browser.newPage();
  const say = async (text) => {
    await page.goto(server.url);
    await page.type("#say", text);
    await sleep(700);
    const sent = await send(page);
    await sleep(REST_MS);
    return sent;
  };
  await until(
    async () => (await say("I'm allergic to walnuts."), /allergic/.test(await say("Is walnut cake fine?"))),
    "a memory in Firefox",
  );
});
