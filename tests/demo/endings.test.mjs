// Every way in which an answer can fail to be whole, through the page, the proxy and each provider's client.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertValid, textOf } from "../support/chat.mjs";
import { begin, idle, openDemo, say, send } from "./page.mjs";

const GATEWAY = `<!DOCTYPE html>\n<html><head><title>502 Bad\nGateway</title><style>${"p{}".repeat(500)}</style></head>\n<body><h1>Sorry</h1></body></html>`;
const gateway = (response) => response.writeHead(502, { "content-type": "text/html" }).end(GATEWAY);
const lastOf = (page) => page.locator(".exchange").last().innerText();
const endsFor = (provider, reason, text) => (response) =>
  response.end(begin(response, provider, text).replace(/"(end_turn|stop)"/, `"${reason}"`));

/** The page shows the same after a reload, and the next request is valid and holds these texts. */
async function assertKept({ page, upstream }, provider, pattern) {
  const before = await page.locator(".exchange").allInnerTexts();
  await page.reload();
  await page.locator(".turn").first().waitFor();
  assert.deepEqual(await page.locator(".exchange").allInnerTexts(), before);
  await say(page, "Last question");
  assert.match(await lastOf(page), /Noted\.$/);
  assertValid(provider, upstream.calls.at(-1).body);
  assert.match(textOf(upstream.calls.at(-1).body), pattern);
}

for (const provider of ["anthropic", "openai"]) {
  test(`${provider}: a server that hangs before or during its answer is reported, and can be stopped`, async (t) => {
    const demo = await openDemo(t, { provider });
    const { page, upstream, press } = demo;
    await page.clock.install();
    const asked = new Promise((resolve) => (upstream.respond = resolve));
    await page.locator("textarea").fill("First question");
    await page.getByRole("button", { name: "Send" }).dblclick();
    const response = await asked;
    await page.locator(".figures").waitFor();
    await page.clock.fastForward(29_000);
    await page.getByRole("alert").getByText("sent nothing").waitFor();

    begin(response, provider, "Slow but sure");
    await page.getByText("Slow but sure").waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
    await page.clock.fastForward(29_000);
    await page.getByRole("alert").getByText("sent nothing").waitFor();
    await press("Stop");
    await idle(page);
    assert.match(await lastOf(page), /Slow but sure\s+You stopped this answer/);
    assert.equal(await page.getByRole("alert").count(), 0);
    await assertKept(demo, provider, /First question\s+Slow but sure/);
  });

  test(`${provider}: a refusal, a filter and a cut-off answer each say so`, async (t) => {
    const demo = await openDemo(t, { provider });
    const refusal = (response) => {
      const chunk = { choices: [{ index: 0, delta: { refusal: "I cannot help." } }] };
      const end = begin(response, provider, "");
      response.end(`data: ${JSON.stringify(chunk)}\n\n${end}`);
    };
    const blocked = (response) =>
      response.writeHead(400, { "content-type": "application/json" }).end('{"error":{"code":"content_filter"}}');
    const cases = {
      anthropic: [
        [endsFor(provider, "refusal", ""), /refused to answer/],
        [endsFor(provider, "refusal", "First you"), /First you\s+The model refused/],
        [endsFor(provider, "max_tokens", "A long li"), /A long li\s+The answer was cut off/],
      ],
      openai: [
        [refusal, /I cannot help\.\s+The model refused/],
        [blocked, /content filter/],
        [endsFor(provider, "content_filter", "First you"), /First you\s+The provider’s content filter/],
        [endsFor(provider, "length", "A long li"), /A long li\s+The answer was cut off/],
      ],
    };
    for (const [nth, [respond, shown]] of cases[provider].entries()) {
      demo.upstream.respond = respond;
      await say(demo.page, `Question ${nth}`);
      assert.match(await lastOf(demo.page), shown);
    }
    await assertKept(demo, provider, /A long li/);
  });

  test(`${provider}: an answer stays, marked, when its stream ends early or the page is reloaded`, async (t) => {
    const demo = await openDemo(t, { provider });
    const { page, upstream } = demo;
    const failure = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
    const ends = {
      Closed: (response) => response.end(),
      Reset: (response) => response.destroy(),
      Failed: (response) => response.end(`event: error\ndata: ${JSON.stringify(failure)}\n\n`),
      Reloaded: () => page.reload(),
    };
    for (const [name, end] of Object.entries(ends)) {
      const asked = new Promise((resolve) => (upstream.respond = resolve));
      await send(page, `${name} question`);
      const response = await asked;
      begin(response, provider, `${name} half`);
      await page.getByText(`${name} half`).waitFor();
      await end(response);
      await page
        .locator(".turn", { hasText: `${name} half` })
        .getByText("connection ended")
        .waitFor();
      await idle(page);
    }
    await assertKept(demo, provider, /Closed half[^]*Reset half[^]*Failed half[^]*Reloaded half/);
  });

  test(`${provider}: a gateway's page is one line, in either language`, async (t) => {
    const { page, upstream, press } = await openDemo(t, { provider });
    upstream.respond = gateway;
    await say(page, "First question");
    assert.equal(await page.getByRole("alert").innerText(), "The server answered with an error (502): 502 Bad Gateway");
    await press("中文");
    assert.equal(await page.getByRole("alert").innerText(), "网关出错（502）。");
  });
}
