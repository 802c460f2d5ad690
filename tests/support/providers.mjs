// A stand-in on loopback that streams answers in all four formats, and refuses what the providers would.
import { json } from "node:stream/consumers";
import { serve } from "./browser.mjs";
import { answerTo, assertValid, streamOf } from "./chat.mjs";
import { assertValidGemini, geminiAnswer, geminiChunks } from "./gemini.mjs";

const PATHS = {
  anthropic: "/messages",
  "openai-chat": "/completions",
  "openai-responses": "/responses",
  gemini: ":stream",
};

/** The events of an answer. */
export function eventsOf(format, request, text) {
  return format === "gemini"
    ? geminiChunks(geminiAnswer({ text })).map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`)
    : streamOf(format, answerTo(format, request, { text }).response);
}

/** `.requests` has what it got. `answer(request)` gives the text, and `.respond` takes over one call. */
export async function serveProviders(t, answer = () => "Noted.") {
  const server = await serve({
    async handle(message, response) {
      const [request, { respond }] = [await json(message), server];
      const format = Object.keys(PATHS).find((name) => message.url.includes(PATHS[name]));
      server.requests.push(request);
      server.respond = undefined;
      try {
        if (format === "gemini") assertValidGemini(request);
        else assertValid(format, request);
      } catch ({ message }) {
        return response
          .writeHead(400, { "content-type": "application/json" })
          .end(JSON.stringify({ error: { message } }));
      }
      response.setHeader("content-type", "text/event-stream");
      if (respond) respond(response);
      else response.end(eventsOf(format, request, answer(request)).join(""));
      return true;
    },
  });
  t.after(() => server.close());
  return Object.assign(server, { requests: [] });
}
