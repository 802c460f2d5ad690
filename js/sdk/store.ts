/** The record that every vault has, and that each call reads first. */
export const HEAD = "head";

/** One change to a store: new bytes for a name, or `null` to delete it. */
export type Change = readonly [name: string, bytes: Uint8Array | null];

/**
 * Where a vault's ciphertext lives. Names are at most 64 characters of `[a-z0-9-]`; values are opaque
 * and may be as large as 48 MiB. Kedge calls `read`, `write` and `clear` only inside `exclusive`.
 */
export interface Store {
  /** The bytes under each name, in order; `undefined` where there are none. */
  read(names: readonly string[]): Promise<(Uint8Array | undefined)[]>;
  /** Makes all the changes or none, and resolves once they are durable. The store may keep the arrays. */
  write(changes: readonly Change[]): Promise<void>;
  /** Deletes everything, the device key included. */
  clear(): Promise<void>;
  /** Runs `work` while no other tab, process or caller is inside `exclusive` on the same data. */
  exclusive<T>(work: () => Promise<T>): Promise<T>;
  /** 32 secret bytes that only this device can produce. A store without it needs a passphrase or key. */
  deviceKey?(): Promise<Uint8Array>;
  /** Asks the platform not to evict the data, and resolves to its answer. */
  persist?(): Promise<boolean>;
  /** Releases handles. The store opens them again if it is used later. */
  close?(): Promise<void>;
}
