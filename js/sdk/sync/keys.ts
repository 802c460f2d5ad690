// Changing the vault key.
import * as check from "../arguments.js";
import type { Driver } from "../driver.js";
import type { NewSecret, Rotated } from "./types.js";

/** Puts the vault under a new key, which the device `remove` is never sent. Sync then takes it to the others. */
export async function rotate(driver: Driver, secret: NewSecret | undefined, remove?: string): Promise<Rotated> {
  const secrets = check.secrets({ passphrase: secret?.passphrase, key: secret?.key });
  const recoveryCode = await driver.call("rotate", { secrets, remove });
  if (secrets.passphrase ?? secrets.key) driver.useSecrets(secrets);
  return { recoveryCode };
}
