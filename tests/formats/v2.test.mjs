// Version 2 of the vault and the export, frozen in v2/.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { memoryStore } from "kedge";
import { memoryFor } from "../support/chat.mjs";
import { NOW, PASSPHRASE, viewOf } from "./view.mjs";

const fixture = (name) => readFileSync(new URL(`v2/${name}`, import.meta.url));
const { recoveryCode, view } = JSON.parse(fixture("expected.json"));
const now = () => NOW;

async function assertWhole(memory) {
  assert.deepEqual(await viewOf(memory), view);
  assert.ok((await memory.statements()).some(({ text }) => text === "My nephew Anton is seven."));
  assert.deepEqual(
    (await memory.statements({ status: "withdrawn" })).map(({ text }) => text),
    ["The user keeps bees."],
  );
}

for (const [name, secret] of Object.entries({ passphrase: PASSPHRASE, recoveryCode })) {
  test(`a version 2 vault opens whole with its ${name}`, async (t) => {
    const store = memoryStore();
    const stored = Object.entries(JSON.parse(fixture("vault.json")));
    await store.write(stored.map(([label, data]) => [label, Buffer.from(data, "base64")]));
    await assertWhole(await memoryFor(t, { store, [name]: secret, now }));
  });
}

for (const name of ["export.kedge", "export.json"]) {
  test(`version 2's ${name} imports whole`, async (t) => {
    const memory = await memoryFor(t, { now });
    await memory.import(fixture(name), { passphrase: PASSPHRASE });
    await assertWhole(memory);
  });
}
