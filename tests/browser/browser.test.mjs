// The SDK in real browsers, on profiles kept on disk.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { buildSync } from "esbuild";
import { launchChromium, launchFirefox, root, serve } from "../support/browser.mjs";
import { scratchFolder } from "../support/scratch.mjs";
import { provider } from "./provider.mjs";

const TALKS = [
  {
    client: "anthropic",
    word: "Polperro",
    say: "The spare anchor is stored in the Polperro boathouse.",
    ask: "Where is the spare anchor stored?",
  },
  { client: "openai-chat", word: "青岛港", say: "备用船帆存放在青岛港的仓库里。", ask: "备用船帆存放在哪里？" },
  {
    client: "openai-responses",
    word: "Quillfeather",
    say: "The winch was repaired by Quillfeather Marine.",
    ask: "Who repaired the winch?",
  },
];
const CANARY = "Zq7Xw3Kv";

/** Which of `words` are in the profile's IndexedDB files, in either encoding that browsers store. */
function onDisk(profile, words) {
  const paths = readdirSync(profile, { recursive: true }).filter((path) => /IndexedDB|\bidb\b/.test(path));
  const files = paths.map((path) => join(profile, path)).filter((path) => statSync(path).isFile());
  const bytes = Buffer.concat(files.map((file) => readFileSync(file)));
  return words.filter((word) => ["utf8", "utf16le"].some((encoding) => bytes.includes(word, 0, encoding)));
}

const received = [];
let server;
before(async () => {
  const bundle = {
    entryPoints: [join(root, "tests/browser/app.mjs")],
    bundle: true,
    format: "esm",
    external: ["/dist/*"],
  };
  const [app] = buildSync({ ...bundle, write: false }).outputFiles;
  const api = provider(received);
  server = await serve({
    handle: (request, response) =>
      request.url === "/app.js"
        ? response.writeHead(200, { "content-type": "text/javascript" }).end(app.text)
        : api(request, response),
  });
});
after(() => server?.close());

for (const [name, launch] of Object.entries({ Chromium: launchChromium, Firefox: launchFirefox })) {
  describe(name, () => {
    const profile = scratchFolder();
    let browser;
    before(async () => void (browser = await launch({ profile })));
    after(() => browser?.close());

    async function newTab() {
      const tab = await browser.newPage();
      await tab.goto(server.url);
      await tab.evaluate(async () => void (window.app = await import("/app.js")));
      return tab;
    }
    const say = (tab, ...args) => tab.evaluate((args) => window.app.say(...args), args);

    test("what was said through the official clients is recalled after a restart, and is not on disk as text", async () => {
      let tab = await newTab();
      for (const talk of TALKS) assert.equal(await say(tab, talk.client, `Tresco ${talk.client}`, talk.say), "Noted.");
      // Written in the clear, to show that the search below can find text.
      await tab.evaluate(async (canary) => {
        const { indexedDbStore } = await import("/dist/sdk/stores/indexeddb.js");
        await indexedDbStore("control").write([["plain", new TextEncoder().encode(canary)]]);
      }, CANARY);
      await browser.close();
      assert.deepEqual(onDisk(profile, [CANARY, "Noted.", "Tresco", ...TALKS.map((talk) => talk.word)]), [CANARY]);

      browser = await launch({ profile });
      tab = await newTab();
      for (const talk of TALKS) {
        await say(tab, talk.client, `Bryher ${talk.client}`, talk.ask);
        assert.ok(received.at(-1).includes(talk.word), `${talk.client} was sent ${received.at(-1)}`);
      }
      const stored = await tab.evaluate(() => window.app.memory.thread("Tresco anthropic").messages());
      assert.deepEqual(
        stored.map((message) => message.role),
        ["user", "assistant"],
      );
    });

    test("four tabs on one vault lose nothing, and each sees the others' writes", async () => {
      const tabs = await Promise.all([1, 2, 3, 4].map(newTab));
      const write = async (tab) => {
        for (let i = 0; i < 8; i++) {
          await window.app.memory.thread("shared").add([{ role: "user", content: `Tab ${tab}, note ${i}` }]);
          await window.app.memory.remember(`tab ${tab} key ${i}`, "kept");
        }
      };
      await Promise.all(tabs.map((tab, index) => tab.evaluate(write, index)));
      const count = async () => [
        (await window.app.memory.thread("shared").messages()).length,
        (await window.app.memory.facts()).filter((fact) => fact.value === "kept").length,
      ];
      for (const tab of tabs) assert.deepEqual(await tab.evaluate(count), [32, 32]);
    });

    // tests/stores runs the suite in Chromium, check by check.
    if (name === "Firefox") {
      test("indexedDbStore passes the conformance suite", async () => {
        const failures = await (
          await newTab()
        ).evaluate(async () => {
          const { indexedDbStore } = await import("/dist/sdk/stores/indexeddb.js");
          const { conformance } = await import("/dist/sdk/conformance.js");
          const failures = [];
          for (const [name, check] of Object.entries(conformance)) {
            await check(() => indexedDbStore(name)).catch((error) => failures.push(`${name}: ${error.message}`));
          }
          return failures;
        });
        assert.deepEqual(failures, []);
      });
    }
  });
}
