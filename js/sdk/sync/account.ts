// `memory.account`: the connection to the Worker, and what can be done through it.
import * as check from "../arguments.js";
import type { Driver } from "../driver.js";
import { KedgeError } from "../errors.js";
import { Link } from "./link.js";
import { checkOptions } from "./session.js";
import type { Account, Device, SyncOptions, SyncStatus } from "./types.js";

interface Listed {
  id: string;
  name: string;
  created: number;
  seen: number;
}

/**
 * A mistyped passphrase on a new device leaves an empty vault under that passphrase, which the engine marks
 * when it fails to join. If that is what `refusal` came from, a new vault takes its place.
 */
export async function replaceVacant(driver: Driver, refusal: unknown): Promise<void> {
  if (!(refusal instanceof KedgeError && ["wrong_passphrase", "wrong_key"].includes(refusal.code))) throw refusal;
  await driver.restart(async () => {
    const [vacant] = await driver.store.read(["vacant"]);
    if (!vacant) throw refusal;
    await driver.store.clear();
  });
  await driver.call("open", null);
}

export class SyncAccount implements Account {
  readonly #driver: Driver;
  #link: Link | undefined;
  #status: SyncStatus = { state: "off", live: false };

  constructor(driver: Driver, options: SyncOptions | undefined) {
    this.#driver = driver;
    if (options) this.#start(options);
  }

  get status(): SyncStatus {
    return this.#status;
  }

  #update(change: Partial<SyncStatus>): void {
    const [before, after] = [this.#status, { ...this.#status, ...change }];
    this.#status = after;
    if (before.state !== after.state || before.live !== after.live || before.error?.code !== after.error?.code) {
      this.#driver.events.emit("sync", after);
    }
  }

  #start(options: SyncOptions): void {
    checkOptions(options);
    this.#link?.stop();
    this.#update({ state: "syncing", live: false, error: undefined });
    this.#link = new Link(this.#driver, { ...options }, (change) => this.#update(change));
  }

  #connected(): Link {
    if (this.#link) return this.#link;
    throw new KedgeError("not_configured", "Sync is off: pass `sync` to openMemory, or call memory.account.connect");
  }

  async sync(): Promise<void> {
    return this.#connected().sync();
  }

  async connect(options: SyncOptions): Promise<void> {
    this.#start(options);
    return this.sync();
  }

  disconnect(): void {
    this.#link?.stop();
    this.#link = undefined;
    this.#update({ state: "off", live: false, error: undefined });
  }

  async devices(): Promise<Device[]> {
    return this.#connected().use(async (session) => {
      const { devices } = await session.json<{ devices: Listed[] }>("GET", "devices");
      return devices.map(({ id, name, created, seen }) => {
        return { id, name, createdAt: new Date(created), seenAt: new Date(seen), current: id === session.device };
      });
    });
  }

  async revoke(id: string): Promise<void> {
    if (!/^[0-9a-f]{24}$/.test(id)) throw check.invalid("revoke takes an id from devices()");
    await this.#connected().use((session) => session.json("DELETE", `devices/${id}`));
  }

  async pairingCode(): Promise<{ code: string; expiresAt: Date }> {
    return this.#connected().use(async (session) => {
      const [secret, parcel] = await this.#driver.call("syncPair", null);
      const { ticket, lifetime } = await session.json<{ ticket: string; lifetime: number }>("POST", "pairings", {
        parcel,
      });
      return { code: `${ticket}.${secret}`, expiresAt: new Date(this.#driver.now() + lifetime) };
    });
  }

  async unlock(secret: Parameters<Account["unlock"]>[0]): Promise<void> {
    const secrets = check.secrets(secret ?? {});
    this.#connected();
    await this.#driver.call("syncOffer", secrets);
    try {
      await this.sync();
    } finally {
      // The vault may have joined even if the download then failed.
      if (await this.#driver.call("syncOffer", secrets)) this.#driver.useSecrets(secrets);
    }
  }

  async reset(): Promise<void> {
    await this.#driver.call("syncReset", null);
  }

  async delete(): Promise<void> {
    await this.#connected().use((session) => session.json("DELETE", "account"));
    this.disconnect();
  }
}
