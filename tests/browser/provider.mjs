// A local stand-in for the three chat endpoints under /api. It keeps each request and always says "Noted."
import { text } from "node:stream/consumers";

const usage = { input_tokens: 20, output_tokens: 2 };
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const chunk = (delta, finish_reason) =>
  `data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const output = [
  {
    id: "m",
    type: "message",
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text: "Noted.", annotations: [] }],
  },
];

const ANSWERS = {
  "/api/v1/messages": named([
    { type: "message_start", message: { id: "m", type: "message", role: "assistant", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Noted." } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage },
    { type: "message_stop" },
  ]),
  "/api/chat/completions": `${chunk({ role: "assistant", content: "Noted." }, null)}${chunk({}, "stop")}data: [DONE]\n\n`,
  "/api/responses": JSON.stringify({ id: "r", object: "response", status: "completed", output, usage }),
};

/** A `handle` for `serve` that pushes each request's body to `received`. */
export function provider(received) {
  return async (request, response) => {
    const answer = ANSWERS[request.url];
    if (!answer) return false;
    received.push(await text(request));
    response
      .writeHead(200, { "content-type": answer.startsWith("{") ? "application/json" : "text/event-stream" })
      .end(answer);
    return true;
  };
}
