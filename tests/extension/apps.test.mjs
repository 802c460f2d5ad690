// The extension on real chat UIs, each added by pointing at it.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { installApps, startApp } from "./chat-apps.mjs";
import { chipOf, composerOf, launch, textIn } from "./harness.mjs";

const SEND_BUTTONS = {
  Gradio: "[data-testid=submit-button]",
  Streamlit: "[data-testid=stChatInputSubmitButton]",
  Chainlit: "#chat-submit",
};
let kedge;

before(async () => {
  installApps();
  kedge = await launch(["http://127.0.0.1"]);
  // The apps' pages ask for fonts.
  await kedge.context.route(/^https:/, (route) => route.abort());
  await kedge.memory(async (memory) => {
    await memory.thread("earlier").add([{ role: "user", content: "I'm allergic to walnuts." }]);
    await memory.pin("Never use emoji.");
    await memory.pin("Give distances in kilometres.");
  });
});
after(() => kedge?.close());

for (const [name, sendButton] of Object.entries(SEND_BUTTONS)) {
  test(`${name} sends by Enter and by its button, with the ticked items, and each chat has a thread`, async (t) => {
    const [app, page] = [await startApp(t, name), await kedge.context.newPage()];
    t.after(() => page.close());
    const reply = (nth) => `Noted, and this is reply ${nth}.`;
    const pressEnter = () => page.keyboard.press("Enter");
    async function type(text) {
      await composerOf(page).click({ timeout: 90_000 });
      await page.keyboard.type(text, { delay: 25 });
    }
    /** Resolves to the message as the app's own code received it, once its answer is over. */
    async function send(press) {
      const nth = app.received().length + 1;
      await press();
      await page.getByText(reply(nth)).first().waitFor();
      await sleep(1000);
      assert.deepEqual([app.received().length, await textIn(page)], [nth, ""]);
      return app.received().at(-1);
    }
    const offers = async (text) =>
      (await chipOf(page)).locator(".text", { hasText: text }).first().waitFor({ state: "attached" });

    await page.goto(app.origin);
    await type("Hello there");
    await send(pressEnter);
    await kedge.pick(page, "Hello there", reply(1));

    const question = `Can I have **walnut** bread, ${name}?`;
    await type(question);
    await offers("allergic to walnuts");
    const first = await send(pressEnter);
    assert.ok(first.startsWith(`${question}\n\n[Kedge `), first);
    assert.match(first, /allergic to walnuts[^]*emoji[^]*\[\/Kedge\]$/);

    await type("How far is the bakery?");
    const chip = await chipOf(page);
    await chip.getByRole("button", { name: /Kedge adds/ }).click();
    await chip.getByRole("checkbox", { name: /^Rule.*emoji/ }).uncheck();
    const second = await send(() => page.locator(sendButton).click());
    assert.deepEqual([/kilometres/.test(second), /emoji/.test(second)], [true, false], second);

    await type("And the dairy?");
    await offers("emoji");
    await sleep(1000);
    assert.match(await send(() => page.locator(sendButton).click()), /emoji[^]*kilometres/);
    await kedge.stored([question, reply(2), "How far is the bakery?", reply(3), "And the dairy?", reply(4)]);

    await page.goto(app.origin);
    await kedge.badge(page, /^on/);
    await type(`A new chat in ${name}`);
    await page.keyboard.press("Shift+Enter");
    await page.keyboard.type("on two lines");
    await offers("emoji");
    assert.match(await send(pressEnter), /^A new chat in \w+\non two lines\n\n\[Kedge /);
    await kedge.stored([`A new chat in ${name}\non two lines`, reply(5)]);
  });
}
