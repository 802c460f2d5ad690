// `thread.fetch`: prepare, send and record, behind the signature of `fetch`.
import { KedgeError } from "./errors.js";
import { type Answer, retried } from "./retry.js";
import { isRefusal, listKey, type Turns } from "./turns.js";
import type { Format, Trace } from "../../pkg/core/kedge.js";

const DROP_BLOCK_BETA = "thinking-binding-controls-2026-08-01";
const PATHS: readonly (readonly [RegExp, Format])[] = [
  [/\/chat\/completions\/?$/, "openai-chat"],
  [/\/responses\/?$/, "openai-responses"],
  [/\/messages\/?$/, "anthropic"],
];
/** Provider endpoints that take `messages` or `input` and are no chat. */
const NOT_CHAT = /\/(count_tokens|input_tokens|compact|batches|embeddings|moderations|speech|threads)\/?$/;

function isRequest(input: RequestInfo | URL): input is Request {
  return typeof input === "object" && "method" in input;
}

/** The body as text, if it can be JSON, and `init` in a state to be sent after it was read. */
async function readBody(input: RequestInfo | URL, init: RequestInit): Promise<[string | undefined, RequestInit]> {
  const { body } = init;
  if (typeof body === "string") return [body, init];
  const type = new Headers(init.headers ?? (isRequest(input) ? input.headers : undefined)).get("content-type");
  if (body instanceof FormData || body instanceof URLSearchParams || (type && !/json|text\/plain/.test(type)))
    return [undefined, init];
  if (body === undefined || body === null) return [isRequest(input) ? await input.clone().text() : undefined, init];
  if (!(body instanceof ReadableStream)) return [await new Response(body).text(), init];
  const [read, sent] = body.tee();
  return [await new Response(read).text(), { ...init, body: sent }];
}

function hasField(body: string, key: string): boolean {
  return body.trimStart().startsWith("{") && body.includes(`"${key}"`);
}

/** The official clients retry a thrown error and report it as a network fault, so a refusal is a response. */
function refusal({ code, message }: KedgeError, format: Format): Response {
  const error = { type: "invalid_request_error", code, message: `Kedge refused the request (${code}): ${message}` };
  const body = format === "anthropic" ? { type: "error", error } : { error: { ...error, param: null } };
  return Response.json(body, { status: 400, headers: { "x-should-retry": "false" } });
}

/** Passes each chunk on as it arrives, and hands the whole text to `finish` before the stream closes. */
function tap(
  response: Response,
  body: ReadableStream<Uint8Array>,
  finish: (text: string, whole: boolean) => Promise<void>,
): Response {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  let text = "";
  let finishing: Promise<void> | undefined;
  const stream = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await reader.read();
        if (!done) {
          text += decoder.decode(value, { stream: true });
          return controller.enqueue(value);
        }
        if (finishing) return;
        await (finishing = finish(text, true));
        controller.close();
      },
      // A client may hang up on reading the last event. The core records only an answer that was finished.
      async cancel(reason) {
        finishing ??= finish(text, false);
        await Promise.all([reader.cancel(reason), finishing]);
      },
    },
    { highWaterMark: 0 },
  );
  const { url, redirected } = response;
  return Object.defineProperties(new Response(stream, response), {
    url: { value: url },
    redirected: { value: redirected },
  });
}

async function recording(turns: Turns, response: Response, trace: Trace): Promise<Answer> {
  const answer: Answer = { response };
  const record = async (text: string, whole: boolean): Promise<void> => {
    try {
      answer.stored = { ...(await turns.record(text, trace.id)), text, trace: trace.id };
    } catch (error) {
      if (whole || !(error instanceof KedgeError && error.code === "invalid_response")) turns.driver.report(error);
    }
  };
  if (!response.ok || !response.body) return answer;
  if (!/^application\/json\b/.test(response.headers.get("content-type") ?? ""))
    return { response: tap(response, response.body, record) };
  // If the body fails half-way, the app meets the same failure when it reads its own copy.
  await response
    .clone()
    .text()
    .then(
      (text) => record(text, true),
      () => undefined,
    );
  return answer;
}

/** The threads that have warned of a call that passed through, by memory. */
const warned = new WeakMap<object, Set<string>>();

function warnOnce(turns: Turns, path: string): void {
  const threads = warned.get(turns.driver) ?? new Set();
  if (threads.has(turns.thread.id)) return;
  warned.set(turns.driver, threads.add(turns.thread.id));
  const message = `A call to ${path} looks like a chat but went out without memory. Give the thread a \`format\`.`;
  turns.driver.events.emit("warning", { code: "unknown_endpoint", message });
}

export function threadFetch(turns: Turns): typeof fetch {
  const send: typeof fetch = (input, init) => (turns.options.fetch ?? globalThis.fetch)(input, init);
  return async (input, given) => {
    const method = given?.method ?? (isRequest(input) ? input.method : "GET");
    const path = (isRequest(input) ? input.url : String(input)).replace(/[?#].*/s, "");
    if (method.toUpperCase() !== "POST" || NOT_CHAT.test(path)) return send(input, given);
    const [body, init] = await readBody(input, given ?? {});
    const byPath = PATHS.find(([pattern]) => pattern.test(path))?.[1];
    const format = turns.options.format ?? byPath;
    if (body === undefined || !format || !hasField(body, listKey(format))) {
      if (body !== undefined && hasField(body, "role") && (hasField(body, "messages") || hasField(body, "input")))
        warnOnce(turns, path);
      return send(input, given && init);
    }

    const signal = init.signal ?? (isRequest(input) ? input.signal : undefined);
    const ask = async (rejected?: string): Promise<Answer> => {
      signal?.throwIfAborted();
      let prepared: Awaited<ReturnType<Turns["prepareToSend"]>>;
      try {
        prepared = await turns.prepareToSend(body, format, rejected);
      } catch (error) {
        if (isRefusal(error)) return { response: refusal(error, format) };
        throw error;
      }
      const headers = new Headers(init.headers ?? (isRequest(input) ? input.headers : undefined));
      headers.delete("content-length");
      // A retry is a new request, and must not be answered with the first one's reply.
      if (rejected) headers.delete("idempotency-key");
      const { request, trace } = prepared;
      if (trace?.dropsBlocks && !headers.get("anthropic-beta")?.includes(DROP_BLOCK_BETA))
        headers.append("anthropic-beta", DROP_BLOCK_BETA);
      const response = await send(input, { ...init, headers, body: request });
      return trace?.recorded ? recording(turns, response, trace) : { response };
    };
    return retried(turns, await ask(), ask);
  };
}
