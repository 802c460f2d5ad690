import { test } from "node:test";
import { memoryStore } from "kedge";
import { conformance } from "kedge/conformance";

for (const [name, check] of Object.entries(conformance)) {
  test(`memoryStore ${name}`, () => {
    const store = memoryStore();
    return check(() => store);
  });
}
