// Reads a streamed answer on its way to the app.
import type { Driver } from "./driver.js";

/** `close` gives up on a stream that stays silent for this long. */
const SILENCE_MS = 30_000;

/**
 * Passes each chunk on as it arrives, shows it to `see`, and waits for `finish` before the stream closes. When the
 * memory is closed, the rest is read at once and kept for the app, so that `close` need not wait for the app to read it.
 */
export function watch<T>(
  driver: Driver,
  source: ReadableStream<T>,
  see: (chunk: T) => void,
  finish: (whole: boolean) => Promise<void>,
): ReadableStream<T> {
  const reader = source.getReader();
  let finishing: Promise<void> | undefined;
  let silence: ReturnType<typeof setTimeout> | undefined;
  let controller: ReadableStreamDefaultController<T>;
  let resolve = (): void => undefined;
  const ended = new Promise<void>((settle) => (resolve = settle));

  function end(): void {
    clearTimeout(silence);
    resolve();
  }

  /** Passes one chunk on, and says whether more may follow. */
  async function advance(): Promise<boolean> {
    try {
      const { done, value } = await reader.read();
      if (finishing) return false;
      if (!done) {
        see(value);
        controller.enqueue(value);
        return true;
      }
      await (finishing = finish(true));
      controller.close();
    } catch (cause) {
      controller.error(cause);
    }
    end();
    return false;
  }

  async function drain(): Promise<void> {
    do {
      clearTimeout(silence);
      silence = setTimeout(end, SILENCE_MS);
    } while (await advance());
    clearTimeout(silence);
  }

  const stream = new ReadableStream<T>(
    {
      start: (given) => void (controller = given),
      pull: async () => void (await advance()),
      // A client may hang up on reading the last event. The core records only an answer that was finished.
      async cancel(reason) {
        finishing ??= finish(false);
        await Promise.all([reader.cancel(reason), finishing.finally(end)]);
      },
    },
    { highWaterMark: 0 },
  );
  driver.hurryOnClose(ended, () => void drain());
  return stream;
}

/** `response` with its body watched, and the whole text handed to `finish`. */
export function tap(
  driver: Driver,
  response: Response,
  body: ReadableStream<Uint8Array>,
  finish: (text: string, whole: boolean) => Promise<void>,
): Response {
  const decoder = new TextDecoder();
  let text = "";
  const see = (chunk: Uint8Array): void => void (text += decoder.decode(chunk, { stream: true }));
  const stream = watch(driver, body, see, (whole) => finish(text, whole));
  const { url, redirected } = response;
  return Object.defineProperties(new Response(stream, response), {
    url: { value: url },
    redirected: { value: redirected },
  });
}
