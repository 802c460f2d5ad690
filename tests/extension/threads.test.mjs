// Each chat has one thread, which holds the turns that the user was seen to send and nothing else.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chats, composerOf, idle, launch, REST_MS, say, send, SITES, type } from "./harness.mjs";

const KINDS = {
  "an id that comes after a stand-in for it": SITES.ChatGPT,
  "an id that comes after the answer": "https://chat.example/",
  "an id in the query": "https://query.example/",
  "an id that comes on load": "https://onload.example/",
  "a model's name in the path": "https://fixed.example/models/llama-3-70b",
  "a fixed path that looks like an id": "https://fixed.example/bots/3f9a1c2e-77b0-4d1e-9c55-0a1b2c3d4e5f",
};
const ALL = [...Object.values(SITES), ...Object.values(KINDS)];
let kedge;

before(async () => {
  kedge = await launch(ALL);
  await kedge.turnOn(ALL);
});
after(() => kedge?.close());

const chatId = (page) => page.evaluate(() => window.chatId());
const replies = (...said) => said.flatMap((text, at) => [text, `Understood, reply ${2 * at + 1}.`]);

/** Saves a chat on the stand-in sites, as if it had been held long ago. */
function oldChat(...said) {
  const id = randomBytes(16).toString("hex");
  chats.set(
    id,
    replies(...said).map((content, at) => ({ role: at % 2 ? "assistant" : "user", content })),
  );
  return id;
}

for (const [nth, [kind, url]] of Object.entries(KINDS).entries()) {
  test(`with ${kind}, each chat has one thread and can be continued`, async (t) => {
    const page = await kedge.visit(t, url);
    const saturn = [`Name a **moon** of Saturn, no. ${nth}`, "And `another`?", "A third?", "How large is it?"];
    for (const text of saturn.slice(0, 3)) await say(page, text);
    const first = await chatId(page);
    const thread = await kedge.stored(replies(...saturn.slice(0, 3)));
    if (!url.includes("fixed")) assert.ok(thread.id.endsWith(`:${first}`), thread.id);

    const peru = `Name a river of Peru, no. ${nth}`;
    await page.evaluate(() => window.go());
    await say(page, peru);
    await kedge.stored(replies(peru));
    await page.evaluate((id) => window.go(id), first);
    await page.reload();
    await idle(page);
    await kedge.badge(page, /^on/);
    assert.equal((await kedge.ask("status", await kedge.tabOf(page))).thread, thread.id);
    await say(page, saturn[3]);
    await kedge.stored(replies(...saturn));

    const next = await kedge.carry(t, thread.id, url);
    await type(next, `Go on with no. ${nth}`, /Kedge adds/);
    assert.match(await send(next), /carries on from[^]*Saturn/);
    assert.equal((await kedge.stored(replies(`Go on with no. ${nth}`))).mergedFrom, thread.id);
  });
}

test("a regenerated answer and an edited message take the place of the old ones", async (t) => {
  const page = await kedge.visit(t, SITES.DeepSeek);
  await say(page, "Name a lake of Kenya");
  await kedge.stored(replies("Name a lake of Kenya"));
  await page.evaluate(() => window.regenerate("Turkana is one."));
  await kedge.stored(["Name a lake of Kenya", "Turkana is one."]);
  await say(page, "How deep is it?");
  await page.evaluate(() => window.openEditor(2));
  await page.getByLabel("Edit").fill("How long is it?");
  await page.getByRole("button", { name: "Save" }).click();
  await kedge.stored(["Name a lake of Kenya", "Turkana is one.", "How long is it?", "Understood, reply 3."]);
});

const LEAVINGS = {
  "closes the tab": (page) => page.close(),
  reloads: (page) => page.reload(),
  "opens an old chat": (page) => page.evaluate((id) => window.go(id), oldChat("An old question")),
};
for (const [leaves, leave] of Object.entries(LEAVINGS)) {
  test(`a first message is kept when the user ${leaves} during its answer`, async (t) => {
    const [page, text] = [await kedge.visit(t, SITES.Gemini), `What happens when one ${leaves}?`];
    await page.evaluate(() => (window.pace.word = 60_000));
    await type(page, text);
    await send(page);
    const id = await chatId(page);
    await sleep(600);
    await leave(page);
    assert.match((await kedge.stored([text])).id, /^gemini:~/);

    const again = await kedge.visit(t, `${SITES.Gemini}/${id}`);
    await say(again, "Still there?");
    await kedge.stored([text, "Still there?", "Understood, reply 2."]);
  });
}

test("an old chat is stored only on request, undated, and does not change what holds now", async (t) => {
  await say(await kedge.visit(t, SITES.Claude), "I live in Bergen.");
  await kedge.stored(replies("I live in Bergen."));
  const old = ["I live in Aberdeen.", "Is it windy?", "Is it wet?"];
  const page = await kedge.visit(t, `https://claude.ai/chat/${oldChat(...old)}`);
  await say(page, "Is it cold?");
  await page.evaluate(() => window.scrollUp());
  await kedge.stored(["Is it cold?", "Understood, reply 7."]);
  assert.doesNotMatch(await kedge.everything(), /Aberdeen|windy/);

  const popup = await kedge.popupOn(t, page);
  await popup.getByText("Remember this chat's earlier messages").click();
  for (const result of ["Messages stored: 6.", "no earlier messages"]) {
    await popup.getByRole("button", { name: "Remember them" }).click();
    await popup.getByText(result).waitFor();
  }
  const { id } = await kedge.stored(replies(...old, "Is it cold?"));
  const [times, facts] = await kedge.memory(
    async (memory, id) => [(await memory.thread(id).entries()).map(({ at }) => at.getTime()), await memory.facts()],
    id,
  );
  assert.deepEqual(times.slice(0, 6), Array(6).fill(0));
  assert.doesNotMatch(JSON.stringify(facts), /Aberdeen/);
});

test("what is said in a pause, or while the site is off, is not stored by anything that follows", async (t) => {
  const page = await kedge.visit(t, SITES.DeepSeek);
  await (await type(page, "My secret is ZEPPELIN")).getByRole("button", { name: "Pause" }).click();
  await kedge.badge(page, /^off.*Paused/);
  await page.evaluate(() => (window.pace.word = 500));
  assert.equal(await send(page, () => composerOf(page).press("Enter")), "My secret is ZEPPELIN");
  await kedge.pause(page, false);
  await idle(page);
  await page.evaluate(() => ((window.pace.word = 40), window.regenerate()));
  await page.evaluate(() => window.openEditor(0));
  await page.getByLabel("Edit").fill("My real secret is ZEPPELIN");
  await page.getByRole("button", { name: "Save" }).click();
  await idle(page);

  const { origin } = new URL(page.url());
  await kedge.ask("disable", origin);
  await kedge.badge(page, /off on this site/);
  await say(page, "Another is OCARINA");
  await kedge.ask("enable", { origin, pick: false });
  await kedge.badge(page, /^on/);
  await say(page, "Back on the record");
  await kedge.stored(["Back on the record", "Understood, reply 5."]);
  await kedge.pause(page, true);
  await page.evaluate(() => window.regenerate("Said in a pause: THEREMIN"));
  await kedge.pause(page, false);
  await page.evaluate(() => window.scrollUp());
  await sleep(REST_MS);
  assert.doesNotMatch(await kedge.everything(), /ZEPPELIN|OCARINA|THEREMIN/);
});
