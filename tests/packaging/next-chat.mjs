// Builds examples/next-chat against an installed Kedge, and uses it in Chromium.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { standIn } from "../support/ai-sdk.mjs";
import { launchChromium, root } from "../support/browser.mjs";
import { textOf } from "../support/chat.mjs";
import { scratchFolder } from "../support/scratch.mjs";

/** The stand-in knows only what its request holds. */
function answer(request, nth) {
  const [all, last] = [textOf(request), textOf(request.messages.at(-1))];
  if (last.includes("What time")) return { calls: [{ id: `c${nth}`, name: "clock", input: {} }], thinking: true };
  if (last.includes("Count")) return { text: "One, two, three.", stall: new Promise(() => {}) };
  if (last.includes("What am I")) return `You are allergic to ${/allergic to (\w+)\./.exec(all)?.[1] ?? "nothing"}.`;
  return { text: `Noted (${nth}).`, thinking: true };
}

async function visit(t, url, profile) {
  const browser = await launchChromium({ profile });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.text().startsWith("Kedge") && problems.push(message.text()));
  await page.goto(url, { waitUntil: "networkidle" });
  const press = (name) => page.getByRole("button", { name }).last().click();
  const answered = (text) => page.locator('[aria-busy="false"] .assistant').getByText(text).waitFor();
  async function say(text) {
    await page.getByLabel("Message", { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  }
  return { browser, page, problems, press, answered, say };
}

/** `consumer` has Kedge and the example's packages installed. */
export async function useNextChat(t, { folder, run, startWith }) {
  const app = join(folder, "next-chat");
  cpSync(join(root, "examples/next-chat/app"), join(app, "app"), { recursive: true });
  writeFileSync(join(app, "package.json"), readFileSync(join(root, "examples/next-chat/package.json")));
  await run("node_modules/.bin/next", "build", app);
  const provider = await standIn("anthropic", answer);
  t.after(() => provider.close());
  const settings = { ANTHROPIC_BASE_URL: provider.url, ANTHROPIC_API_KEY: "unused" };
  const url = await startWith(
    settings,
    t,
    "node_modules/.bin/next",
    "start",
    app,
    "--hostname",
    "127.0.0.1",
    "--port",
    "0",
  );

  const profile = scratchFolder();
  const first = await visit(t, url, profile);
  await first.say("I'm allergic to peanuts.");
  await first.answered("Noted (0).");
  await first.press("Edit");
  await first.say("I'm allergic to walnuts.");
  await first.answered("Noted (1).");
  await first.press("Regenerate");
  await first.answered("Noted (2).");
  await first.browser.close();

  const { page, problems, press, answered, say } = await visit(t, url, profile);
  await say("What am I allergic to?");
  await answered("You are allergic to walnuts.");
  assert.doesNotMatch(textOf(provider.requests.at(-1)), /peanuts/);
  await say("What time is it?");
  await answered("Noted (5).");
  await say("Count to three.");
  await page.getByText("One, two").waitFor();
  await press("Stop");
  await say("That will do.");
  await answered("Noted (7).");
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  assert.doesNotMatch(await page.locator("body").innerText(), /Kedge/);

  // The server has no memory to give another browser, and has written none to its folder.
  const stranger = await visit(t, url, scratchFolder());
  await stranger.say("What am I allergic to?");
  await stranger.answered("You are allergic to nothing.");
  const files = readdirSync(app, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const holders = files.filter(({ parentPath, name }) =>
    readFileSync(join(parentPath, name)).includes("allergic to walnuts"),
  );
  assert.deepEqual([holders, provider.invalid, first.problems, problems], [[], [], [], []]);
}
