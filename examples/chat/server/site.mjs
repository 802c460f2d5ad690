// The example's server: the page, Kedge's binary files, the proxy, and a token for the sync Worker.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { SignJWT } from "jose";
import { guard, readBody, Refusal, sendJson } from "./http.mjs";
import { ProviderProxy } from "./proxy.mjs";

const APP = fileURLToPath(new URL("../app/", import.meta.url));
const PACKAGE = fileURLToPath(new URL("../../../", import.meta.url));
/** The files that Kedge fetches when it needs them. Vite and webpack copy these by themselves. */
const BINARY = /^\/(pkg\/\w+\/kedge_bg\.wasm|assets\/\w+\.bin)$/;

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** The page's files by path, bundled in memory. */
async function bundle() {
  const { outputFiles } = await build({
    entryPoints: ["main.tsx", "style.css", "index.html", "icon.svg"].map((file) => join(APP, file)),
    loader: { ".html": "copy", ".svg": "copy" },
    bundle: true,
    splitting: true,
    format: "esm",
    outdir: APP,
    write: false,
    allowOverwrite: true,
  });
  return new Map(outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]));
}

const FILES = await bundle();

/**
 * A real app's login would give this token. Here everyone is the same user of the local Worker.
 * @param {string | undefined} given the Worker's secret, if it is not the one that `npm run worker` wrote
 */
async function signIn(given) {
  const secret =
    given ??
    (await readFile(join(PACKAGE, "worker/.dev.vars"), "utf8").catch(() => "")).match(/^JWT_SECRET=(\S+)/m)?.[1];
  if (!secret) return undefined;
  return new SignJWT({ sub: "example-chat" })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime("1h")
    .sign(Buffer.from(secret));
}

/**
 * @param {object} options
 * @param {number} options.port 0 for any free one
 * @param {string} options.worker the sync Worker's URL
 * @param {Record<string, string | undefined>} options.env
 */
export async function startDemo({ port, worker, env }) {
  const [proxy, { origin }] = [new ProviderProxy(env), new URL(worker)];
  const policy = `default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' ${origin} ${origin.replace("http", "ws")}; base-uri 'none'; frame-ancestors 'none'`;

  /**
   * @param {import("node:http").IncomingMessage} request
   * @param {import("node:http").ServerResponse} response
   */
  async function answer(request, response) {
    const path = request.url?.replace(/\?.*/, "") ?? "/";
    guard(request, path.startsWith("/api/"));
    const route = `${request.method} ${path}`;
    if (route === "POST /api/providers") proxy.configure(await readBody(request));
    if (path === "/api/providers") return sendJson(response, proxy.describe());
    if (route === "GET /api/sync")
      return sendJson(response, { url: worker, token: await signIn(env.KEDGE_JWT_SECRET) });
    const [, provider, rest] = route.match(/^POST \/api\/(\w+)(\/.+)$/) ?? [];
    if (provider && rest) return proxy.forward(provider, rest, request, response);

    const file = path === "/" ? "/index.html" : path;
    const body = BINARY.test(file) ? await readFile(join(PACKAGE, file)).catch(() => undefined) : FILES.get(file);
    if (!body) throw new Refusal(404, "There is nothing at this path.");
    response
      .writeHead(200, {
        "content-type": TYPES[extname(file)] ?? "application/octet-stream",
        "cache-control": "no-cache",
      })
      .end(body);
  }

  const server = createServer((request, response) => {
    response.setHeader("content-security-policy", policy).setHeader("x-content-type-options", "nosniff");
    answer(request, response).catch((error) => {
      if (response.headersSent) return response.destroy();
      request.resume();
      sendJson(
        response,
        { error: { message: error.message, code: error.code } },
        error instanceof Refusal ? error.status : 500,
      );
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
