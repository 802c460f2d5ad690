// A file part as a block that the core can count, store and send again, and back.
import type { Block, FilePart } from "./types.js";

const IMAGES = /^image\/(png|jpeg|gif|webp)$/;
const PDF = "application/pdf";
/** Small enough to pass as a call's arguments. */
const SLICE = 8192;

function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += SLICE) binary += String.fromCharCode(...bytes.subarray(at, at + SLICE));
  return btoa(binary);
}

function utf8(base64: string): string | undefined {
  try {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function inline(mediaType: string, data: string, name: string | undefined): Block {
  const source = { type: "base64", media_type: mediaType, data };
  if (IMAGES.test(mediaType)) return { type: "image", source };
  if (mediaType === PDF) return { type: "document", source, title: name };
  const text = mediaType.startsWith("text/") ? utf8(data) : undefined;
  return text === undefined ? { inlineData: { mimeType: mediaType, data, displayName: name } } : document(text, name);
}

function document(text: string, title: string | undefined): Block {
  return { type: "document", source: { type: "text", media_type: "text/plain", data: text }, title };
}

/** `undefined` for a file that only its provider can read. */
export function encodeFile({ data, ...rest }: FilePart): Block | undefined {
  const { mediaType, filename } = rest;
  if (data.type === "reference") return undefined;
  if (data.type === "text") return { ...document(data.text, filename), aiSdk: { ...rest, isText: true } };
  if (data.type === "data") {
    const base64 = typeof data.data === "string" ? data.data : toBase64(data.data);
    return { ...inline(mediaType, base64, filename), aiSdk: rest };
  }
  const url = data.originalUrl ?? String(data.url);
  const header = /^data:[^,]*;base64,/.exec(url)?.[0];
  if (header) return { ...inline(mediaType, url.slice(header.length), filename), aiSdk: rest };
  if (/^image(\/|$)/.test(mediaType)) return { type: "image", source: { type: "url", url }, aiSdk: rest };
  if (mediaType === PDF) return { type: "document", source: { type: "url", url }, title: filename, aiSdk: rest };
  return { fileData: { mimeType: mediaType, fileUri: url, displayName: filename }, aiSdk: rest };
}

export function isFile(block: Block): boolean {
  return block.type === "image" || block.type === "document" || Boolean(block.inlineData ?? block.fileData);
}

/** `undefined` for an attachment that was stored as a provider's file id. */
export function decodeFile({ type, source, title, inlineData, fileData, aiSdk }: Block): FilePart | undefined {
  const { isText, ...rest } = aiSdk ?? {};
  const mediaType = source?.media_type ?? (inlineData ?? fileData)?.mimeType ?? (type === "image" ? "image/*" : PDF);
  const file = (data: FilePart["data"]): FilePart => ({ type: "file", mediaType, filename: title, ...rest, data });
  const [content, url] = [source?.data ?? inlineData?.data, source?.url ?? fileData?.fileUri];
  if (url !== undefined) return file({ type: "url", url: new URL(url), originalUrl: url });
  if (content === undefined) return undefined;
  if (source?.type !== "text") return file({ type: "data", data: content });
  return file(
    isText ? { type: "text", text: content } : { type: "data", data: toBase64(new TextEncoder().encode(content)) },
  );
}
