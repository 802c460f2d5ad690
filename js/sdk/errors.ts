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
