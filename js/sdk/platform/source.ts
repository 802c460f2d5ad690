/** The WebAssembly modules, each in `pkg/<name>/`. */
export type ModuleName = "core" | "openai" | "import" | "strict";

/** The tables, each in `assets/<name>.bin`. */
export type AssetName = "embeddings" | "names" | "reader" | "topics";

/** How one runtime gets Kedge's binary files. */
export interface Source {
  module(name: ModuleName): Promise<WebAssembly.Module>;
  asset(name: AssetName): Promise<Uint8Array>;
}
