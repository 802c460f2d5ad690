// Gives `useChat` a memory that lives in this browser's IndexedDB.
import { DefaultChatTransport } from "ai";
import { type Memory, openMemory } from "kedge";
import { kedgeTransport } from "kedge/ai-sdk";

let memory: Promise<Memory> | undefined;

// Next.js also runs this file on the server, so the vault is opened only when a message is sent.
export const transport = kedgeTransport(
  async (chatId) => (await (memory ??= openMemory())).thread(chatId),
  new DefaultChatTransport({ api: "/api/chat" }),
);
