// The one retry of an answer that broke a rule. The better of the two answers is returned and stays in the thread.
import type { Turns } from "./turns.js";
import type { Recorded } from "../../pkg/core/kedge.js";

export interface Answer {
  response: Response;
  /** Present if the answer was not streamed, and was stored. */
  stored?: Recorded & { text: string; trace: string };
}

/** `askAgain` sends the request once more in place of the answer with this id. */
export async function retried(
  turns: Turns,
  first: Answer,
  askAgain: (rejected: string) => Promise<Answer>,
): Promise<Response> {
  const { stored } = first;
  if (!turns.options.retry || !stored?.id || stored.violations.length === 0) return first.response;
  turns.driver.events.emit("retry", { thread: turns.thread.id, trace: stored.trace, violations: stored.violations });
  const second = await askAgain(stored.id).catch((error: unknown) => {
    // The app that gave up gets no answer, and the rejected one stays out of its history.
    if (/^(Abort|Timeout)Error$/.test((error as Error | undefined)?.name ?? "")) throw error;
  });
  const isBetter =
    second?.stored && !second.stored.blank && second.stored.violations.length <= stored.violations.length;
  void (isBetter ? first : second)?.response.body?.cancel().catch(() => undefined);
  if (isBetter) return second.response;
  await turns.record(stored.text, stored.trace).catch((error: unknown) => turns.driver.report(error));
  return first.response;
}
