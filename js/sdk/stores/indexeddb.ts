// The browser's store: records in IndexedDB (src/hosts/web/indexeddb.rs), a Web Lock, and a WebCrypto device key.
import type { Database } from "../../../pkg/core/kedge.js";
import { KedgeError, toKedgeError } from "../errors.js";
import { loadCore } from "../modules.js";
import type { Store } from "../store.js";

/** No record can have this name. */
const DEVICE_KEY = "_device-key";

function failure(cause: unknown, doing: string): KedgeError {
  if (cause instanceof DOMException && cause.name === "QuotaExceededError") {
    return new KedgeError("store_full", `${doing}: the browser's storage for this site is full`, { cause });
  }
  return toKedgeError(cause, "store_failed", doing);
}

function isLost(cause: unknown): boolean {
  return cause instanceof DOMException && !["QuotaExceededError", "ConstraintError"].includes(cause.name);
}

function requireSupport(): void {
  if (typeof indexedDB === "undefined") throw new Error("this runtime has no IndexedDB; pass another `store`");
  if (!navigator.locks || !crypto.subtle) throw new Error("the page must be served over HTTPS or from localhost");
}

/** IndexedDB stores a view's whole buffer, which may hold far more than the view. */
function alone(bytes: Uint8Array): Uint8Array {
  return bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
}

async function deviceKey(database: Database): Promise<Uint8Array> {
  let [key] = await database.read([DEVICE_KEY]);
  if (!key) {
    const fresh = await crypto.subtle.generateKey({ name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
    // Of two tabs that start together, the first one's key stands.
    await database.add(DEVICE_KEY, fresh).catch((error: unknown) => {
      if (!(error instanceof DOMException && error.name === "ConstraintError")) throw error;
    });
    [key] = await database.read([DEVICE_KEY]);
  }
  const label = new TextEncoder().encode("kedge device key");
  return new Uint8Array(await crypto.subtle.sign("HMAC", key as CryptoKey, label));
}

/** The store of the vault `name` on this origin, in the database `kedge:<name>`. */
export function indexedDbStore(name: string): Store {
  const id = `kedge:${name}`;
  let connection: Promise<Database> | undefined;
  /** Whether the current `exclusive` has used the connection; `undefined` outside one. */
  let used: boolean | undefined;

  function connect(): Promise<Database> {
    requireSupport();
    return (connection ??= loadCore()
      .then((core) => core.Database.open(indexedDB, id))
      .catch((cause: unknown) => {
        connection = undefined;
        throw cause;
      }));
  }

  async function close(): Promise<void> {
    const closing = connection;
    connection = undefined;
    (await closing?.catch(() => undefined))?.free();
  }

  async function use<T>(doing: string, work: (database: Database) => Promise<T>): Promise<T> {
    try {
      for (;;) {
        const attempt = connect();
        const database = await attempt;
        if (connection !== attempt) continue;
        if (database.isOpen) {
          if (used === false) used = true;
          try {
            return await work(database);
          } catch (cause) {
            // Safari can lose a connection without saying so. Only a new one works again.
            if (connection === attempt && isLost(cause)) await close();
            throw cause;
          }
        }
        // Going on in a new, empty database would leave half a vault there.
        if (used) throw new Error("the database was deleted while in use");
        await close();
      }
    } catch (cause) {
      throw failure(cause, doing);
    }
  }

  return {
    read: (names) =>
      use("Could not read from IndexedDB", (database) => database.read(names) as Promise<(Uint8Array | undefined)[]>),
    write: (changes) =>
      use("Could not write to IndexedDB", async (database) => {
        await database.write(changes.map(([record, bytes]) => [record, bytes && alone(bytes)]));
      }),
    clear: () => use("Could not clear IndexedDB", async (database) => void (await database.clear())),
    async exclusive(work) {
      let entered = false;
      try {
        requireSupport();
        return await navigator.locks.request(id, async () => {
          [entered, used] = [true, false];
          try {
            return await work();
          } finally {
            used = undefined;
          }
        });
      } catch (cause) {
        throw entered ? cause : failure(cause, "Could not lock the vault");
      }
    },
    deviceKey: () => use("Could not get the device key", deviceKey),
    async persist() {
      // Only a page may ask; a worker can only read the answer. Firefox waits for the user to reply.
      const storage: Partial<StorageManager> | undefined = navigator.storage;
      return (await (storage?.persist?.() ?? storage?.persisted?.())?.catch(() => false)) ?? false;
    },
    close,
  };
}
