// The usual route of a `useChat` app. It knows nothing of Kedge, and keeps nothing.
import { anthropic } from "@ai-sdk/anthropic";
import { convertToModelMessages, jsonSchema, stepCountIs, streamText, tool, type UIMessage } from "ai";

const clock = tool({
  description: "The current date and time, in UTC.",
  inputSchema: jsonSchema({ type: "object", properties: {} }),
  execute: () => new Date().toISOString(),
});

export async function POST(request: Request): Promise<Response> {
  const body: { messages?: UIMessage[] } | null = await request.json().catch(() => null);
  if (!Array.isArray(body?.messages)) return new Response("The body needs a list of `messages`.", { status: 400 });
  if (!process.env.ANTHROPIC_API_KEY) return new Response("Set ANTHROPIC_API_KEY on the server.", { status: 500 });
  const result = streamText({
    model: anthropic("claude-sonnet-5-6"),
    instructions: "You are a helpful assistant. Write plain text, without Markdown.",
    messages: await convertToModelMessages(body.messages, { ignoreIncompleteToolCalls: true }),
    tools: { clock },
    stopWhen: stepCountIs(5),
    abortSignal: request.signal,
  });
  return result.toUIMessageStreamResponse();
}
