// Another process on a file store: node file-child.mjs <job> <directory>. It reports on standard output.
import { writeSync } from "node:fs";
import { fileStore } from "kedge/node";

const [job, directory] = process.argv.slice(2);
const store = fileStore(directory);
const say = (line) => writeSync(1, `${line}\n`);

/** Moves every record on by one generation, which replaces some, adds one and deletes one. */
const advance = () =>
  store.exclusive(async () => {
    const [head] = await store.read(["head"]);
    const next = Number(Buffer.from(head ?? "0")) + 1;
    const value = (length) => Buffer.from(String(next).padEnd(length));
    await store.write([
      ["head", value(1)],
      ["body", value(50_000)],
      [`only-${next}`, value(1)],
      [`only-${next - 1}`, null],
    ]);
    return next;
  });

const jobs = {
  async forever() {
    for (;;) say(await advance());
  },
  async forty() {
    for (let i = 0; i < 40; i++) say(await advance());
  },
  async overfill() {
    const changes = [
      ["a", Buffer.from("new")],
      ["b", new Uint8Array(2 ** 20)],
    ];
    await store.exclusive(() => store.write(changes)).catch((error) => say(error.code));
  },
};
await jobs[job]();
