// Hands the core its resources that load on demand, once for all vaults.
import { fromCore } from "./errors.js";
import { loadAsset, loadCore, loadOpenai, loadStrict } from "./modules.js";

function once(load: () => Promise<void>): () => Promise<void> {
  let attempt: Promise<void> | undefined;
  return () =>
    (attempt ??= load().catch((cause: unknown) => {
      attempt = undefined;
      throw fromCore(cause);
    }));
}

export const useTable: () => Promise<void> = once(async () => {
  const assets = Promise.all([loadAsset("embeddings"), loadAsset("topics"), loadAsset("reader")]);
  const [core, [table, topics, reader]] = await Promise.all([loadCore(), assets]);
  core.useTable(table, topics, reader);
});

export const useTokenizer: () => Promise<void> = once(async () => {
  const [core, openai] = await Promise.all([loadCore(), loadOpenai()]);
  core.useTokenizer(openai.count);
});

export const useStrict: () => Promise<void> = once(async () => {
  const [core, strict, names] = await Promise.all([loadCore(), loadStrict(), loadAsset("names")]);
  strict.useNames(names);
  core.useStrict(strict.find);
});
