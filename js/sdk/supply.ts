// Gives the engine the records that it halted for. WebAssembly has no AES instructions, so the large ones, which
// a big vault spends most of its opening on, are decrypted by WebCrypto instead.
import type { Core } from "./modules.js";

type Vault = InstanceType<Core["Vault"]>;
type Bytes = Uint8Array<ArrayBuffer>;

/** Below this, waiting for WebCrypto costs more than it saves. */
const LARGE_BYTES = 32 * 1024;
/** The nonce and the version, which end a sealed value. */
const TRAILER = 13;

async function decrypt(sealed: Bytes, secret: Bytes): Promise<Uint8Array> {
  const key = await crypto.subtle.importKey("raw", secret.subarray(0, 32), "AES-GCM", false, ["decrypt"]);
  const cipher = { name: "AES-GCM", iv: sealed.subarray(-TRAILER, -1), additionalData: secret.subarray(32) };
  return new Uint8Array(await crypto.subtle.decrypt(cipher, key, sealed.subarray(0, -TRAILER)));
}

export async function supply(vault: Vault, names: string[], values: (Uint8Array | undefined)[]): Promise<void> {
  const decrypting: Promise<void>[] = [];
  for (const [at, name] of names.entries()) {
    const sealed = values[at];
    const secret = sealed && sealed.length >= LARGE_BYTES ? vault.unsealing(name) : undefined;
    if (!secret) {
      vault.supply(name, sealed);
      continue;
    }
    // The engine is given what does not decrypt, so that it is the one to report the damage.
    const done = decrypt(sealed as Bytes, secret as Bytes).then(
      (plaintext) => vault.supplyOpened(name, plaintext),
      () => vault.supply(name, sealed),
    );
    decrypting.push(done.finally(() => secret.fill(0)));
  }
  await Promise.all(decrypting);
}
