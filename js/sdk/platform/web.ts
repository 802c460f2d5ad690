// Pages, Web Workers and service workers fetch the binary files.
import type { Source } from "./source.js";
import { urls } from "./urls.js";

async function download(url: URL): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  // A single-page app's server answers any unknown path with its page.
  if (response.headers.get("content-type")?.startsWith("text/html")) throw new Error(`${url} is a web page`);
  return response;
}

export const webSource: Source = {
  async module(name) {
    const response = await download(urls[name]());
    // Streaming compiles during the download, but only under this exact type.
    if (response.headers.get("content-type") === "application/wasm") return WebAssembly.compileStreaming(response);
    return WebAssembly.compile(await response.arrayBuffer());
  },
  asset: async (name) => new Uint8Array(await (await download(urls[name]())).arrayBuffer()),
};
