// The built-in responder. It is not a language model: it reads a request as a provider would receive it,
// and repeats what Kedge added. It is a `fetch` that answers as OpenAI's Chat Completions does.
import type { Words } from "./words.js";

interface Message {
  content: string | { text?: string }[];
}

const PIECE = /[^]{1,16}/gu;
const PAUSE_MS = 20;

function textOf({ content }: Message): string {
  return typeof content === "string" ? content : content.map(({ text }) => text).join("\n");
}

/** The facts and quotations in the newest message's memory block. */
function remembered(newest: string): string[] {
  const block = newest.match(/^\[Kedge memory [^]*?^\[\/Kedge\]/m)?.[0] ?? "";
  const lines = block
    .replaceAll("\n  > ", " ")
    .split("\n")
    .filter((line) => line.startsWith("- "));
  return lines.map((line) => line.match(/^- \d{4}-[^"]*"(.*)"$/)?.[1] ?? line.slice(2));
}

function reply(words: Words, messages: Message[]): string {
  const found = remembered(textOf(messages.at(-1) ?? { content: "" }));
  return found.length > 0
    ? [words.responderFound, ...found.slice(0, 2).map((text) => `> ${text}`)].join("\n\n")
    : words.responderNothing;
}

/** With `scripted`, it gives that answer whatever it is asked. */
export function responder(words: Words, scripted?: string): typeof fetch {
  return async (_url, init) => {
    const { messages } = JSON.parse(String(init?.body)) as { messages: Message[] };
    const pieces: string[] = (scripted ?? reply(words, messages)).match(PIECE) ?? [];
    const event = (delta: object, finish: string | null): string =>
      `data: ${JSON.stringify({ object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`;
    const events = [
      event({ role: "assistant" }, null),
      ...pieces.map((content) => event({ content }, null)),
      event({}, "stop"),
      "data: [DONE]\n\n",
    ];
    const stream = new ReadableStream<Uint8Array>({
      async pull(controller) {
        // A background tab's timers fire once a second.
        if (!document.hidden) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
        init?.signal?.throwIfAborted();
        const next = events.shift();
        if (next) controller.enqueue(new TextEncoder().encode(next));
        else controller.close();
      },
    });
    return new Response(stream, { headers: { "content-type": "text/event-stream" } });
  };
}
