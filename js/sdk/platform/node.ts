// `kedge` in Node, which reads the binary files from disk.
import { readFile } from "node:fs/promises";
import { useSource } from "../modules.js";
import { urls } from "./urls.js";

useSource({
  module: async (name) => WebAssembly.compile(await readFile(urls[name]())),
  asset: (name) => readFile(urls[name]()),
});

export * from "../index.js";
