// `useChat`'s messages as the core's items, and the core's changes made to those messages.
import { convertToModelMessages, getToolName, isToolUIPart, type UIMessage } from "ai";
import { KedgeError, toKedgeError } from "../errors.js";
import { blocksOf, decode } from "./decode.js";
import { encode } from "./encode.js";
import type { Block, Item, Message, Part } from "./types.js";

type UIPart = UIMessage["parts"][number];
type ToolPart = Extract<UIPart, { toolCallId: string }>;

/** Kedge's own blocks open so. The core escapes a user's text that imitates one. */
const OWN_BLOCK = /^\[Kedge (profile|earlier) /;

/** A window can start at a user's steering message, so each is made a message of its own. */
function split(message: UIMessage): UIMessage[] {
  if (!message.parts.some((part) => part.type === "steering-message")) return [message];
  const pieces: UIMessage[] = [{ ...message, parts: [] }];
  for (const part of message.parts) {
    if (part.type !== "steering-message") pieces.at(-1)?.parts.push(part);
    else pieces.push({ id: part.id, role: "user", parts: part.parts }, { ...message, parts: [] });
  }
  // The last piece keeps the id, since the server may continue it.
  const kept = pieces.filter((piece) => piece.parts.length > 0);
  return kept.map((piece, at) =>
    piece.id === message.id && at + 1 < kept.length ? { ...piece, id: `${piece.id}-${at}` } : piece,
  );
}

/** What the server's model is sent for one message. Approvals are between the app and the server. */
async function itemsOf(message: UIMessage, source: number, isNewest: boolean): Promise<Item[]> {
  const isSuperseded = (part: UIPart): boolean =>
    !isNewest && isToolUIPart(part) && part.state === "approval-requested";
  const converted = await convertToModelMessages([
    { ...message, parts: message.parts.filter((part) => !isSuperseded(part)) },
  ]);
  return converted.flatMap(({ content, ...rest }) => {
    const parts =
      typeof content === "string" ? content : content.filter(({ type }) => !type.startsWith("tool-approval"));
    if (parts.length === 0) return [];
    const item = encode({ ...rest, content: parts } as Message);
    return [{ ...item, aiSdk: { ...item.aiSdk, source, ...(message.role === "user" && { id: message.id }) } }];
  });
}

function toUIPart(part: Part): UIPart[] {
  if (part.type === "text") return [{ type: "text", text: part.text }];
  if (part.type !== "file") return [];
  const { data, mediaType, filename } = part;
  if (data.type === "url") return [{ type: "file", mediaType, filename, url: data.url.href }];
  return data.type === "data"
    ? [{ type: "file", mediaType, filename, url: `data:${mediaType};base64,${data.data}` }]
    : [];
}

/** The user's parts with Kedge's blocks around them. Parts that no model sees stay where they are. */
function userParts(parts: UIPart[], item: Item): UIPart[] {
  const sent = decode(item).content as Part[];
  let at = sent.findIndex((part) => part.type !== "text" || !OWN_BLOCK.test(part.text));
  const before = sent.slice(0, (at = Math.max(at, 0))).flatMap(toUIPart);
  const own = parts.flatMap((part): UIPart[] => {
    if (part.type !== "text" && part.type !== "file") return [part];
    const now = sent[at++];
    if (part.type === "text" && now?.type === "text") return [{ ...part, text: now.text }];
    const [changed] = now ? toUIPart(now) : [];
    if (part.type === "text" || changed?.type === "text") return changed ? [changed] : [];
    return [changed?.type === "file" ? { ...part, url: changed.url } : part];
  });
  return [...before, ...own, ...sent.slice(at).flatMap(toUIPart)];
}

function groupBy<T>(values: T[], keyOf: (value: T) => unknown): Map<unknown, T[]> {
  const groups = new Map<unknown, T[]>();
  for (const value of values) {
    const key = keyOf(value);
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      ?.push(value);
  }
  return groups;
}

/** What a block has in common with the UI part that it came from. */
function keyOf(block: Block): string {
  if (block.type === "tool_result") return `result ${block.tool_use_id}`;
  if (block.type === "tool_use") return `call ${block.id}`;
  return block.thinking === undefined ? `text ${block.text ?? block.content}` : `reasoning ${block.thinking}`;
}

function toolPart(part: ToolPart, call: Block, result: Block | undefined): UIPart {
  const now = { ...part, input: call.input } as ToolPart;
  const [sent] = result ? (decode({ role: "user", content: [result] }).content as Part[]) : [];
  if (sent?.type !== "tool-result" || !("value" in sent.output)) return now;
  const { type, value } = sent.output;
  if (now.state === "output-error") return { ...now, errorText: String(value) };
  if (now.state !== "output-available") return now;
  // A shortened output no longer fits its tool's schema, against which a server may check a static tool's part.
  const isShortened = type === "text" && typeof now.output !== "string";
  return { ...now, output: value, ...(isShortened && { type: "dynamic-tool", toolName: getToolName(now) }) } as UIPart;
}

/** The assistant's parts without those that the core dropped, and with the results that it changed. */
function assistantParts(parts: UIPart[], given: Item[], sent: Item[]): UIPart[] {
  const blocks = (items: Item[]): Block[] => items.flatMap(blocksOf);
  const [before, now] = [groupBy(blocks(given), keyOf), groupBy(blocks(sent), keyOf)];
  const opaque = (block: Block | undefined): unknown => block?.signature ?? block?.data;
  const signatures = new Set(blocks(sent).map(opaque));
  const change = (part: UIPart): UIPart[] => {
    // Claude's thinking often has no text, so it is told apart by its signature.
    if (part.type === "reasoning") {
      const signature = opaque(before.get(`reasoning ${part.text}`)?.shift());
      return (signature ? signatures.has(signature) : now.has(`reasoning ${part.text}`)) ? [part] : [];
    }
    if (part.type === "text") return now.has(`text ${part.text}`) ? [part] : [];
    if (!isToolUIPart(part) || !before.has(`call ${part.toolCallId}`)) return [part];
    const call = now.get(`call ${part.toolCallId}`)?.shift();
    return call ? [toolPart(part, call, now.get(`result ${part.toolCallId}`)?.shift())] : [];
  };
  let nth = 0;
  const steps = groupBy(parts, ({ type }) => (type === "step-start" ? ++nth : nth));
  return [...steps.values()].flatMap((step) => {
    const changed = step.flatMap(change);
    // A step whose calls were left out goes whole, since reasoning without its call is refused.
    const isCall = (part: UIPart): boolean => isToolUIPart(part) && !part.providerExecuted;
    return step.some(isCall) && !changed.some(isCall) ? [] : changed;
  });
}

/** A chat's messages, beside the items that stand for them. */
export class History {
  readonly items: Item[];

  private constructor(
    /** Each message in its pieces, of which nearly all have one. */
    private readonly pieces: { whole: UIMessage; piece: UIMessage; items: Item[] }[],
  ) {
    this.items = pieces.flatMap(({ items }) => items);
  }

  static async of(messages: UIMessage[]): Promise<History> {
    if (!Array.isArray(messages)) throw new KedgeError("invalid_request", "`messages` must be a list of UI messages");
    const pieces: History["pieces"] = [];
    for (const [at, whole] of messages.entries()) {
      if (!Array.isArray(whole?.parts))
        throw new KedgeError("invalid_request", `\`messages[${at}]\` has no \`parts\`, so it is not a UI message`);
      try {
        for (const piece of split(whole))
          pieces.push({ whole, piece, items: await itemsOf(piece, pieces.length, at + 1 === messages.length) });
      } catch (cause) {
        throw toKedgeError(cause, "invalid_request", `\`messages[${at}]\` cannot be read`);
      }
    }
    return new History(pieces);
  }

  /** The messages that give the server's model the `prepared` items. An unchanged one is the app's own object. */
  apply(prepared: Item[]): UIMessage[] {
    const groups = groupBy(prepared, (item) => item.aiSdk?.source);
    const order = [...groups.keys()] as number[];
    // A message with nothing in it for a model goes out if the one before it does.
    const withSilent = order.flatMap((source) => {
      const sources = [source];
      while (this.pieces[source + sources.length]?.items.length === 0) sources.push(source + sources.length);
      return sources;
    });
    const first = this.pieces.findIndex(({ items }) => items.length > 0);
    const leading = this.pieces.slice(0, first < 0 ? undefined : first).keys();
    const sent = [...leading, ...withSilent].flatMap((source) => {
      const { whole, piece, items } = this.pieces[source] as History["pieces"][number];
      const now = groups.get(source) ?? [];
      if (now.length === items.length && now.every((item, at) => item === items[at]))
        return { whole, piece, same: true };
      const parts =
        piece.role === "assistant" ? assistantParts(piece.parts, items, now) : userParts(piece.parts, now[0] as Item);
      return { whole, piece: { ...piece, parts }, same: false };
    });
    const [all, unchanged] = [this.pieces, sent.filter(({ same }) => same)].map((pieces) =>
      groupBy<{ whole: UIMessage }>(pieces, ({ whole }) => whole),
    );
    const isWhole = (whole: UIMessage): boolean => all?.get(whole)?.length === unchanged?.get(whole)?.length;
    return [...new Set(sent.map(({ whole, piece }) => (isWhole(whole) ? whole : piece)))];
  }
}
