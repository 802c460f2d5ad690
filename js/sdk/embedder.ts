// The app's own embedder, checked.
import { invalid } from "./arguments.js";
import { KedgeError, toKedgeError } from "./errors.js";
import type { Embedder } from "./types.js";

export interface CheckedEmbedder {
  id: string;
  embed(texts: string[]): Promise<Float32Array[]>;
  embedImages?(urls: string[]): Promise<Float32Array[]>;
}

export async function checkedEmbedder(embedder: Embedder): Promise<CheckedEmbedder> {
  const given: Extract<Embedder, { embed: unknown }> = typeof embedder === "function" ? { embed: embedder } : embedder;
  if (typeof given?.embed !== "function") throw invalid("embedder must be a function, or an object with `embed`");
  let width: number | undefined;
  const checked =
    (method: "embed" | "embedImages") =>
    async (texts: string[]): Promise<Float32Array[]> => {
      try {
        const vectors = Array.from((await given[method]?.(texts)) ?? [], (vector) => Float32Array.from(vector));
        const wanted = width ?? vectors[0]?.length;
        const sound = (vector: Float32Array): boolean => vector.length === wanted && vector.every(Number.isFinite);
        if (vectors.length !== texts.length || !wanted || !vectors.every(sound)) {
          throw new KedgeError(
            "embedder_failed",
            "The embedder must return a vector of numbers for each input, all of one width",
          );
        }
        width = wanted;
        return vectors;
      } catch (cause) {
        throw toKedgeError(cause, "embedder_failed", "The embedder failed");
      }
    };
  const embed = checked("embed");
  // An embedder that is down must not keep the vault shut. Its vectors are then made again once it has a name.
  const probe = (): Promise<string> =>
    embed(["The quick brown fox pays 12 invoices. 你好，世界。"]).then(
      ([vector = []]) => Array.from(vector, (value) => value.toFixed(2)).join(),
      () => `unknown ${Math.random()}`,
    );
  return { id: given.id ?? (await probe()), embed, ...(given.embedImages && { embedImages: checked("embedImages") }) };
}
