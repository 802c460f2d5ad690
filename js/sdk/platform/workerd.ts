// `kedge` in a Cloudflare Worker, which may not compile bytes. Wrangler's default rules upload an imported
// .wasm file as a compiled module, and a .bin file as an ArrayBuffer.
import { useSource } from "../modules.js";

const modules = {
  core: () => import("../../../pkg/core/kedge_bg.wasm"),
  openai: () => import("../../../pkg/openai/kedge_bg.wasm"),
  import: () => import("../../../pkg/import/kedge_bg.wasm"),
  strict: () => import("../../../pkg/strict/kedge_bg.wasm"),
};
const assets = {
  embeddings: () => import("../../../assets/embeddings.bin"),
  names: () => import("../../../assets/names.bin"),
  reader: () => import("../../../assets/reader.bin"),
  topics: () => import("../../../assets/topics.bin"),
};

useSource({
  module: async (name) => (await modules[name]()).default,
  asset: async (name) => new Uint8Array((await assets[name]()).default),
});

export * from "../index.js";
