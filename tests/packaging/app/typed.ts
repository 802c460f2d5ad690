// Compiles only if the published declarations stand alone and are not `any`.
import { openMemory } from "kedge";
import { fileStore } from "kedge/node";
import { memoryTools } from "kedge/tools";

const memory = await openMemory({ name: "typed", store: fileStore("vault"), passphrase: "a test passphrase" });
export const at: Date | undefined = (await memory.recall("anchor"))[0]?.at;
// @ts-expect-error A query is a string.
await memory.recall(1);
// @ts-expect-error The argument is named `query`.
await memoryTools(memory).search_memory({ text: "anchor" });
