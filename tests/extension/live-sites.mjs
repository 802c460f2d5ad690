// npm run extension:live [-- claude chatgpt gemini deepseek]
// Checks the selectors in js/extension/sites against the live sites, in a browser window in which you sign in.
// It sends one message on each, from your account. The profile is kept in the cache folder for the next run.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { chromium } from "playwright-core";
import { Failure, main, root } from "../../scripts/lib/run.mjs";
import { cache } from "../../scripts/lib/toolchain.mjs";
import { findChromium } from "../support/browser.mjs";

const FOLDER = join(root, "js/extension/sites");
const MESSAGE = "Please count from one to thirty, in words.";

export const sites = readdirSync(FOLDER).map((file) => JSON.parse(readFileSync(join(FOLDER, file), "utf8")));

/**
 * Sends one message on the new chat that `page` shows.
 * @returns {Promise<Record<string, boolean>>} whether each field of the site's file still fits; later ones are
 * missing if the message could not be sent
 */
export async function checkSite(page, site, timeout = 60_000) {
  const all = (selectors) => page.locator(selectors.join());
  const visible = (selectors) => all(selectors).filter({ visible: true }).last();
  const succeeds = (promise) => promise.then(() => true).catch(() => false);

  const composer = await succeeds(visible(site.composer).click({ timeout }));
  if (!composer) return { composer };
  await page.keyboard.insertText(MESSAGE);
  const busy =
    site.busy &&
    succeeds(
      all(site.busy)
        .first()
        .waitFor({ state: "attached", timeout: 2 * timeout }),
    );
  const send = await succeeds(visible(site.send).click({ timeout }));
  if (!send) await page.keyboard.press("Enter");
  const [user, assistant, chatId] = await Promise.all(
    [
      all(site.user).filter({ hasText: MESSAGE }).first().waitFor({ timeout }),
      all(site.assistant).filter({ hasText: /\S/, hasNotText: MESSAGE }).first().waitFor({ timeout }),
      page.waitForURL(({ pathname }) => new RegExp(site.chatId).test(pathname), { timeout }),
    ].map(succeeds),
  );
  const ends = () => succeeds(all(site.busy).first().waitFor({ state: "detached", timeout }));
  return { composer, send, user, assistant, chatId, ...(busy && { busy: (await busy) && (await ends()) }) };
}

/** Checks each site in a tab of `context`, once `whenReady` has resolved for it. Resolves to a line for each. */
export async function checkSites(context, names, whenReady, timeout) {
  const unknown = names.find((name) => !sites.some(({ id }) => id === name));
  if (unknown) throw new Failure(`"${unknown}" is not one of: ${sites.map(({ id }) => id).join(", ")}.`);
  const lines = [];
  for (const site of sites.filter(({ id }) => names.length === 0 || names.includes(id))) {
    const page = await context.newPage();
    await page.goto(site.origin + site.newChat);
    await whenReady(site, page);
    const stale = Object.entries(await checkSite(page, site, timeout)).flatMap(([field, fits]) => (fits ? [] : field));
    lines.push(`${site.name}: ${stale.length > 0 ? `STALE in ${site.id}.json: ${stale.join(", ")}` : "ok"}`);
    await page.close();
  }
  return lines;
}

async function checkLive() {
  if (!process.stdin.isTTY) throw new Failure("This check needs a terminal and someone to sign in.");
  const options = { executablePath: findChromium(), headless: false, viewport: null };
  const context = await chromium.launchPersistentContext(join(cache, "live-sites"), options);
  const terminal = createInterface(process.stdin, process.stdout);
  try {
    const ask = ({ name }) => terminal.question(`Sign in to ${name} and open a new chat, then press Enter here. `);
    const lines = await checkSites(context, process.argv.slice(2), ask);
    console.log(lines.join("\n"));
    if (lines.some((line) => !line.endsWith(": ok"))) process.exitCode = 1;
  } finally {
    terminal.close();
    await context.close();
  }
}

if (process.argv[1] === import.meta.filename) await main(checkLive);
