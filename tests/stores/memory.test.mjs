import { test } from "node:test";
import { memoryStore } from "kedge";
import { conformance } from "./conformance.mjs";

for (const [name, check] of Object.entries(conformance)) {
  test(`memoryStore ${name}`, () => {
    const store = memoryStore();
    return check(() => store);
  });
}
