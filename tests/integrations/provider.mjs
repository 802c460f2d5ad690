// A stand-in for Anthropic's and OpenAI's APIs on loopback, which answers from a script.
import { json } from "node:stream/consumers";
import { serve } from "../support/browser.mjs";

const usage = { input_tokens: 0, output_tokens: 1 };

function anthropic(answer, model) {
  const content = typeof answer === "string" ? [{ type: "text", text: answer }] : answer;
  const stop_reason = content.at(-1).type === "tool_use" ? "tool_use" : "end_turn";
  const body = {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model,
    content,
    stop_reason,
    stop_sequence: null,
    usage,
  };
  const events = [
    { type: "message_start", message: { ...body, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: answer } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
    { type: "message_stop" },
  ];
  return { body, events };
}

function chat(content, model) {
  const [head, message] = [
    { id: "chat_1", created: 1, model },
    { role: "assistant", content },
  ];
  const chunk = (choice) => ({ ...head, object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] });
  return {
    body: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason: "stop" }] },
    events: [chunk({ delta: message }), chunk({ delta: {}, finish_reason: "stop" }), "[DONE]"],
  };
}

function responses(text, model, nth) {
  const content = [{ type: "output_text", text, annotations: [] }];
  const output = [{ id: `msg_${nth}`, type: "message", role: "assistant", status: "completed", content }];
  return { body: { id: `resp_${nth}`, object: "response", created_at: 1, model, status: "completed", output, usage } };
}

/** `answer(body, nth)` gives the text, or Anthropic's blocks. The server closes when the test `t` ends. */
export async function provider(t, answer) {
  const requests = [];
  const server = await serve({
    async handle(request, response) {
      const sent = await json(request);
      const nth = requests.push(sent) - 1;
      const shape = { messages: anthropic, completions: chat, responses }[request.url.split("?")[0].split("/").at(-1)];
      const { body, events } = shape(answer(sent, nth), sent.model, nth);
      if (!sent.stream) return response.setHeader("content-type", "application/json").end(JSON.stringify(body));
      const frame = (event) =>
        event === "[DONE]"
          ? `data: ${event}\n\n`
          : `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
      return response.setHeader("content-type", "text/event-stream").end(events.map(frame).join(""));
    },
  });
  t.after(() => server.close());
  return { url: server.url, requests };
}
