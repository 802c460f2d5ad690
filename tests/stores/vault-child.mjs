// Another process on a vault: node vault-child.mjs <directory> <thread> <count>.
// It adds numbered messages and prints each number once the write is acknowledged.
import { writeSync } from "node:fs";
import { openMemory } from "kedge";
import { fileStore } from "kedge/node";

const [directory, thread, count] = process.argv.slice(2);
const memory = await openMemory({ name: "shared", store: fileStore(directory), key: new Uint8Array(32).fill(1) });
for (let n = 1; n <= Number(count); n++) {
  await memory.thread(thread).add([{ role: "user", content: `Entry ${n} in the logbook of ${thread}` }]);
  writeSync(1, `${n}\n`);
}
await memory.close();
