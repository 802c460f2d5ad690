import * as kedge from "kedge";
import { durableObjectStore } from "kedge/edge";
import { job } from "./job.mjs";
import { settled } from "./report.mjs";

export class Vault {
  constructor(ctx) {
    this.store = durableObjectStore(ctx.storage);
  }

  async fetch() {
    return Response.json(await settled(job(kedge, { store: this.store, key: new Uint8Array(32).fill(7) })));
  }
}

export default { fetch: (request, env) => env.VAULT.getByName("only").fetch(request) };
