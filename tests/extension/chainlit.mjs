// The extension on a real chat UI, added by pointing at it. It is no part of `npm test`, which would have to
// install Chainlit.
//
//   pip install chainlit && node tests/extension/chainlit.mjs [folder for screenshots]
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildExtension } from "../../scripts/lib/extension.mjs";
import { composerOf, launch, type, until } from "./harness.mjs";

const APP = `import chainlit as cl

@cl.on_message
async def answer(message: cl.Message) -> None:
    with open("received.txt", "w") as file:
        file.write(message.content)
    await cl.Message(content=f"I read {len(message.content)} characters.").send()
`;
const [origin, folder, shots] = [
  "http://127.0.0.1:18573",
  mkdtempSync(join(tmpdir(), "kedge-chainlit-")),
  process.argv[2],
];
writeFileSync(join(folder, "app.py"), APP);
const server = spawn(
  "chainlit",
  ["run", "app.py", "--headless", "--host", "127.0.0.1", "--port", new URL(origin).port],
  { cwd: folder },
);
const kedge = await launch(buildExtension("chrome", "build"), ["http://127.0.0.1/*"]);
try {
  await kedge.context.route(/^https:/, (route) => route.abort());
  await until(() => fetch(origin).catch(() => undefined), "Chainlit");
  const page = await kedge.context.newPage();
  const shoot = (name, shown = page) => shots && shown.screenshot({ path: join(shots, `${name}.png`) });
  await page.goto(origin);
  await composerOf(page).fill("I'm allergic to walnuts.");
  await page.locator("#chat-submit").click();
  await page.getByText("I read").waitFor();
  await kedge.ask("enable", { origin, tab: await kedge.tabOf(page), pick: true });
  await composerOf(page).click();
  await page.getByText("allergic").click();
  await shoot("picker");
  await page.getByText("I read").click();
  await until(async () => (await kedge.memory((memory) => memory.facts())).length === 1, "the fact");

  await page.goto(origin);
  await kedge.memory((memory) => memory.pin("Answer in under 50 words."));
  await until(async () => /^on/.test(await kedge.badge(page)));
  const question = "Can I have walnut bread?";
  const chip = await type(page, question, /Kedge adds/);
  await chip.getByRole("button", { name: /Kedge adds/ }).click();
  await chip.getByRole("checkbox").first().waitFor();
  await shoot("chip");
  await composerOf(page).press("Enter");
  await page.getByText("I read").waitFor();
  assert.match(
    readFileSync(join(folder, "received.txt"), "utf8"),
    /^Can I have walnut bread\?\s+\[Kedge memory[^]*allergic[^]*50 words/,
  );
  const [newest] = await until(async () =>
    kedge.memory(async (memory) => ((await memory.threads()).length === 2 ? memory.threads() : undefined)),
  );
  const stored = await kedge.memory((memory, id) => memory.thread(id).messages(), newest.id);
  assert.deepEqual(
    stored.map(({ content }) => content.replace(/\d+/, "N")),
    [question, "I read N characters."],
  );
  await shoot("sent");
  await shoot("welcome", kedge.popup);
  await kedge.panel.setViewportSize({ width: 360, height: 640 });
  await shoot("panel", kedge.panel);
  console.log("The extension works on Chainlit.");
} finally {
  server.kill();
  await kedge.close();
  rmSync(folder, { recursive: true });
}
