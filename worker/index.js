// Starts the WebAssembly module built from src/hosts/edge, and exports its handler and Durable Objects.
import { fetch, initSync } from "../pkg/worker/kedge.js";
import module from "../pkg/worker/kedge_bg.wasm";

initSync({ module });

export { Meter, Vault } from "../pkg/worker/kedge.js";
export default { fetch };
