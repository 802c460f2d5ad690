// Turns whatever went wrong into one line with its cause and its remedy.

/** A mistake in the arguments or the environment. */
export class UsageError extends Error {}

const PAIR_AGAIN = "Get a new pairing code from another device, and run `kedge pair`.";
/** By the `code` of a `KedgeError` or of a system error. */
const REMEDIES: Record<string, string> = {
  ENOENT: "Check the path.",
  ENOTDIR: "Check the path.",
  EISDIR: "Name a file, not a folder.",
  EEXIST: "Choose another name, or delete that file first.",
  EACCES: "Check its permissions.",
  ENOSPC: "Free some disk space.",
  store_full: "Free some disk space.",
  store_failed: "Check that KEDGE_VAULT is a folder that you can write to.",
  wrong_passphrase: "Check KEDGE_PASSPHRASE.",
  unsupported_import: "Give the zip or JSON of a ChatGPT or Claude export, or a file from `kedge export`.",
  newer_version: "Update Kedge.",
  offline: "Check the network and the Worker's address.",
  unauthorized: PAIR_AGAIN,
  token_expired: PAIR_AGAIN,
  revoked: PAIR_AGAIN,
  wrong_user: "Set KEDGE_VAULT to a new folder for this account.",
};

export const codeOf = (error: unknown): string => String((error as { code?: unknown } | undefined)?.code);

export function explain(error: unknown, remedy = REMEDIES[codeOf(error)]): string {
  const cause = error instanceof Error ? error.message : String(error);
  return remedy ? `${cause.replace(/\.$/, "")}. ${remedy}` : cause;
}
