// Any model of the Vercel AI SDK with a Kedge thread's memory. For `useChat`, see ../next-chat.
import { streamText, wrapLanguageModel } from "ai";
import { kedgeMiddleware } from "kedge/ai-sdk";

/**
 * Streams the answer to `messages`, which is the app's whole history.
 * @param {import("kedge").Thread} thread
 * @param {Parameters<typeof wrapLanguageModel>[0]["model"]} model such as `openai("gpt-4.1")`
 * @param {import("ai").ModelMessage[]} messages
 */
export function answer(thread, model, messages) {
  const remembering = wrapLanguageModel({ model, middleware: kedgeMiddleware(thread) });
  return streamText({ model: remembering, instructions: "You are a travel agent.", messages });
}
