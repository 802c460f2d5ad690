/** Every failure of Kedge. `code` is stable and listed in `docs/api.md`; the message names the cause. */
export class KedgeError extends Error {
  override readonly name = "KedgeError";

  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** `cause` if it is a `KedgeError` already; otherwise one with `code` that wraps it. */
export function toKedgeError(cause: unknown, code: string, doing: string): KedgeError {
  if (cause instanceof KedgeError) return cause;
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new KedgeError(code, `${doing}: ${reason}`, { cause });
}

/** What the core threw: `{ code, message }` for a refusal, and anything else for a fault of Kedge's own. */
export function fromCore(thrown: unknown): KedgeError {
  const { code, message } = (thrown instanceof Error ? {} : (thrown ?? {})) as { code?: string; message?: string };
  return code && message ? new KedgeError(code, message) : toKedgeError(thrown, "internal", "Kedge failed");
}
