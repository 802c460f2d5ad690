// The example's server, pointed only at a local stand-in for the providers.
import { text } from "node:stream/consumers";
import { startDemo } from "../../examples/chat/server/site.mjs";
import { serve } from "../support/browser.mjs";
import { answerTo, streamOf } from "../support/chat.mjs";

/** `upstream.calls` lists what the stand-in received. Set `upstream.answer`, or `upstream.respond` for one call. */
export async function demoFor(t, { env = {}, worker } = {}) {
  const upstream = await serve({
    async handle(request, response) {
      const body = JSON.parse((await text(request)) || "{}");
      upstream.calls.push({ path: request.url, headers: request.headers, body });
      const { respond } = upstream;
      upstream.respond = undefined;
      if (respond) return respond(response) ?? true;
      const format = request.url.endsWith("/messages") ? "anthropic" : "openai-chat";
      const events = streamOf(format, answerTo(format, body, { text: upstream.answer }).response);
      return response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
    },
  });
  Object.assign(upstream, { calls: [], answer: "Noted." });
  const urls = { ANTHROPIC_BASE_URL: upstream.url, OPENAI_BASE_URL: `${upstream.url}/v1` };
  const demo = await startDemo({ port: 0, worker: worker ?? upstream.url, env: { ...urls, ...env } });
  t.after(() => Promise.all([demo.close(), upstream.close()]));
  return { url: demo.url, upstream };
}
