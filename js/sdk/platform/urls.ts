// Where the binary files are. Bundlers copy a file only if its URL is written out in exactly this form.
import type { AssetName, ModuleName } from "./source.js";

export const urls: Record<ModuleName | AssetName, () => URL> = {
  core: () => new URL("../../../pkg/core/kedge_bg.wasm", import.meta.url),
  openai: () => new URL("../../../pkg/openai/kedge_bg.wasm", import.meta.url),
  import: () => new URL("../../../pkg/import/kedge_bg.wasm", import.meta.url),
  strict: () => new URL("../../../pkg/strict/kedge_bg.wasm", import.meta.url),
  embeddings: () => new URL("../../../assets/embeddings.bin", import.meta.url),
  names: () => new URL("../../../assets/names.bin", import.meta.url),
  reader: () => new URL("../../../assets/reader.bin", import.meta.url),
  topics: () => new URL("../../../assets/topics.bin", import.meta.url),
};
