// What a site receives is what the chip showed, and the site works as it does without Kedge.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chipOf, chooser, composerOf, idle, launch, say, send, SITES, textIn, type, until } from "./harness.mjs";

const LINES = "https://lines.example/";
const ALL = [...Object.values(SITES), LINES];
const LIFE = [
  "I'm allergic to walnuts.",
  "I live in Trondheim.",
  "My daughter Ingrid plays the bassoon.",
  "I am restoring a wooden dinghy called Petrel.",
  "We decided to use Postgres for the ferry timetable.",
];
const RULES = ["Never use emoji.", "Give distances in kilometres."];
const QUESTIONS = [
  "Is walnut bread fine?",
  "Where do I live?",
  "A gift for my daughter?",
  "Varnish for the dinghy?",
  "Index the ferry timetable.",
  "What is a fjord?",
];
/** Fits every message, answer and rule that these tests put in a vault. */
const REMEMBERED = /walnut|Trondheim|Ilive|daughter|dinghy|ferry|fjord|Understood|emoji|kilometres|friend/i;
let kedge;

before(async () => {
  kedge = await launch(ALL);
  await kedge.turnOn(ALL);
  await kedge.memory(
    async (memory, [life, rules]) => {
      for (const content of life) await memory.thread(content).add([{ role: "user", content }]);
      for (const rule of rules) await memory.pin(rule);
    },
    [LIFE, RULES],
  );
  // The chip clears itself after a message has gone, so each chip keeps what it showed before that.
  await kedge.context.addInitScript(() => {
    if (location.pathname !== "/chip.html") return;
    window.shown = [];
    const note = () => {
      const texts = [...document.querySelectorAll(":checked ~ .text")].map(({ textContent }) => textContent);
      window.shown.push({ label: document.querySelector("button")?.textContent, texts });
    };
    new MutationObserver(note).observe(document, { subtree: true, childList: true });
  });
});
after(() => kedge?.close());

const dense = (text) => text.replace(/\s/g, "");

/** What the chip showed last, once it has been cleared for the next message. */
async function lastShown(page) {
  const chip = await chipOf(page);
  await chip.waitForFunction(() => document.querySelector("button")?.textContent === "Looking…", null, { polling: 50 });
  const shown = await chip.evaluate(() => window.shown.splice(0));
  return shown.findLast(({ label }) => label && label !== "Looking…") ?? { label: "Nothing to add", texts: [] };
}

function assertReceived(received, typed, { label, texts }) {
  const [own, ...blocks] = received.split(/(?=\[Kedge \w+ \w+\])/);
  assert.equal(own.trim(), typed.trim());
  assert.equal(label, texts.length > 0 ? `Kedge adds ${texts.length}` : "Nothing to add");
  assert.equal(blocks.length > 0, texts.length > 0, received);
  let rest = dense(blocks.join(""));
  for (const text of texts.map(dense).sort((a, b) => b.length - a.length)) {
    assert.ok(rest.includes(text), `${text} is not in ${received}`);
    rest = rest.replace(text, "");
  }
  // All that is left is Kedge's own wording.
  assert.doesNotMatch(rest, REMEMBERED, `${texts.join("\n")}\nis not all of\n${received}`);
}

for (const [nth, name] of Object.keys(SITES).entries()) {
  test(`random typing, ticking and sending on ${name}: the site receives what the chip last showed`, async (t) => {
    const [random, page] = [chooser(41 + nth), await kedge.visit(t, SITES[name])];
    const counts = { withAdditions: 0, ticks: 0 };
    async function tick() {
      const chip = await chipOf(page);
      await chip.getByRole("button", { name: /Kedge adds|Nothing/ }).click();
      await chip.getByRole("button", { expanded: true }).waitFor();
      const isAll = random.below(3) === 0;
      // The list may be redrawn meanwhile, so each box is looked for anew.
      for (let at = 0; at < (await chip.getByRole("checkbox").count()); at++) {
        if (!isAll && random.below(3) > 0) continue;
        await chip
          .getByRole("checkbox")
          .nth(at)
          .click({ timeout: 2000 })
          .catch(() => undefined);
        counts.ticks++;
      }
    }
    async function resume() {
      await composerOf(page).click();
      await page.keyboard.press("Control+End");
    }

    for (let round = 0; round < 8; round++) {
      if (round % 3 === 2) await page.evaluate((path) => window.go(undefined, path), new URL(SITES[name]).pathname);
      await idle(page);
      await resume();
      let typed = "";
      for (let parts = 1 + random.below(2); parts > 0; parts--) {
        const words = `${typed && " "}${random.of(QUESTIONS)}`;
        await page.keyboard.type(words, { delay: random.of([10, 30, 70]) });
        typed += words;
        if (random.below(2) === 0) await tick();
        else await sleep(random.of([0, 0, 110, 140, 400]));
        if (parts > 1) await resume();
      }
      const pressEnter = () => composerOf(page).press("Enter");
      const received = await send(page, random.of([pressEnter, () => page.locator("#send").getByText("Send").click()]));
      assertReceived(received, typed, await lastShown(page));
      counts.withAdditions += Number(received !== typed);
    }
    assert.ok(counts.withAdditions > 0 && counts.ticks > 0, JSON.stringify(counts));
  });
}

test("the chip keeps up while the user types without a break", async (t) => {
  const page = await kedge.visit(t, SITES.Claude);
  const chip = await type(page, "Which varnish suits a wooden dinghy? ");
  await page.keyboard.insertText("And is the bassoon hard? ");
  const hasCaughtUp = () => chip.evaluate(() => /bassoon/.test(document.querySelector("ul").textContent));
  await until(async () => (await page.keyboard.type("h"), hasCaughtUp()));
});

test("with everything unticked, typing on brings in nothing in its place", async (t) => {
  const page = await kedge.visit(t, SITES.ChatGPT);
  const chip = await type(page, "Is walnut bread fine", /Kedge adds/);
  await chip.getByRole("button", { name: /Kedge adds/ }).click();
  await chip.getByRole("checkbox").first().waitFor();
  for (const box of await chip.getByRole("checkbox").all()) await box.uncheck();
  await composerOf(page).press("?");
  await sleep(500);
  assert.equal(await send(page), "Is walnut bread fine?");
});

test("in a long life, unticking one item of the profile takes out that one and brings in no other", async (t) => {
  const hobbies = ["pottery", "archery", "birdwatching", "chess", "fencing", "knitting", "rowing", "juggling"];
  const towns = Array.from(
    { length: 60 },
    (_, at) => `${"BDFGKLMNRT"[at % 10]}${["al", "or", "en", "ist", "um", "ak"][at % 6]}vik ${at}`,
  );
  const life = towns.flatMap((town) => hobbies.map((hobby) => `My friend from ${town} teaches ${hobby} every week.`));
  const long = await launch([SITES.Claude]);
  t.after(() => long.close());
  await long.turnOn([SITES.Claude]);
  await long.memory(
    (memory, life) => memory.thread("life").add(life.map((content) => ({ role: "user", content }))),
    life,
  );
  const page = await long.visit(t, SITES.Claude);
  const chip = await type(page, "Good morning", /Kedge adds \d\d/);
  await chip.getByRole("button", { name: /Kedge adds/ }).click();
  const [first, ...others] = await chip.locator(".text").allTextContents();
  await chip.getByRole("checkbox").first().uncheck();
  const received = await send(page, () => composerOf(page).press("Enter"));
  assert.ok(received.startsWith("Good morning\n\n[Kedge profile") && !received.includes(first), received);
  assertReceived(received, "Good morning", { label: `Kedge adds ${others.length}`, texts: others });

  // The thread knows what the site was given, so the next message is not offered the profile again.
  const { id } = await long.stored(["Good morning", "Understood, reply 1."]);
  const given = await long.memory(async (memory, id) => (await memory.thread(id).entries())[0].turn.added, id);
  assert.deepEqual(
    given.map(({ text }) => text),
    others,
  );
  await type(page, "Thank you", /Nothing to add/);
});

test("a rule that is being typed is not added to its own message", async (t) => {
  const page = await kedge.visit(t, SITES.DeepSeek);
  await type(page, "From now on, answer in at most 5 words", /Kedge adds/);
  assert.equal((await send(page)).match(/5 words/g).length, 1);
});

for (const name of Object.keys(SITES)) {
  test(`Enter during an answer on ${name} leaves only the user's words, and later words are stored`, async (t) => {
    const [page, first] = [await kedge.visit(t, SITES[name]), `Tell a long tale, ${name}`];
    await page.evaluate(() => (window.pace.word = 1500));
    await type(page, first);
    await send(page);
    await type(page, "Is walnut oil fine", /Kedge adds/);
    await page.keyboard.press("Enter");
    await until(async () => (await textIn(page)) === "Is walnut oil fine");
    await page.keyboard.press("Enter");
    await page.keyboard.type(" when fried?", { delay: 30 });
    assert.equal(await textIn(page), "Is walnut oil fine when fried?");
    await page.evaluate(() => (window.pace.word = 40));
    await idle(page);
    assert.equal((await send(page)).match(/\[Kedge rules/g).length, 1);
    await kedge.stored([first, "Understood, reply 1.", "Is walnut oil fine when fried?", "Understood, reply 3."]);
  });
}

test("where Enter starts a line it does only that, and the site's own way of sending has the additions", async (t) => {
  const page = await kedge.visit(t, LINES);
  await type(page, "Is walnut oil fine? Thanks", /Kedge adds/);
  for (let left = 0; left < " Thanks".length; left++) await page.keyboard.press("ArrowLeft");
  await page.keyboard.type("\nOr pecan?\n", { delay: 30 });
  await until(async () => (await textIn(page)) === "Is walnut oil fine?\nOr pecan?\n Thanks");
  assert.deepEqual(await page.evaluate(() => window.sent), []);
  assert.match(
    await send(page, () => page.keyboard.press("Control+Enter")),
    /^Is walnut oil fine\?\nOr pecan\?\n Thanks\n\n\[Kedge/,
  );

  // From now on, even after a reload, Enter does not so much as show the page the additions.
  await kedge.stored(["Is walnut oil fine?\nOr pecan?\n Thanks", "Understood, reply 1."]);
  await page.reload();
  await kedge.badge(page, /^on/);
  await page.evaluate(() => addEventListener("input", ({ target }) => (window.seen += target.value)));
  await type(page, "One more thing", /Kedge adds/);
  await page.keyboard.type("\nabout walnuts", { delay: 30 });
  assert.doesNotMatch(await page.evaluate(() => window.seen), /Kedge/);
  assert.match(await send(page, () => page.getByText("➤").click()), /\[Kedge rules/);
});

test("a page that keeps the chip off the screen is sent no additions", async (t) => {
  const page = await kedge.visit(t, SITES.DeepSeek);
  await page.evaluate(() =>
    new MutationObserver(() => document.querySelector("html > div")?.remove()).observe(document.documentElement, {
      childList: true,
    }),
  );
  assert.equal(await say(page, "Where do I live?"), "Where do I live?");
});
