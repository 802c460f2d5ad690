// The public entry of `kedge/ai-sdk`.
export { kedgeMiddleware } from "./middleware.js";
export { kedgeTransport, type ThreadOf } from "./transport.js";
