// Runs the check named in the request's body against durableObjectStore, in an object of its own.
import { durableObjectStore } from "kedge/edge";
import { conformance } from "kedge/conformance";

const checks = {
  ...conformance,
  async "undoes a write that fails half-way"(open) {
    const store = await open();
    const failure = await store
      .write([
        ["a", new Uint8Array(1)],
        [null, new Uint8Array(1)],
      ])
      .catch((error) => error);
    if (failure?.code !== "store_failed" || (await store.read(["a"]))[0]) throw new Error("Half a write was kept");
  },
};

export class Check {
  constructor({ storage }) {
    this.storage = storage;
  }

  async fetch(request) {
    const check = checks[await request.text()];
    const outcome = await check(async () => durableObjectStore(this.storage)).then(
      () => "passed",
      (error) => error.stack,
    );
    return new Response(outcome);
  }
}

export default {
  fetch: (request, { CHECKS }) =>
    request.method === "GET" ? Response.json(Object.keys(checks)) : CHECKS.get(CHECKS.newUniqueId()).fetch(request),
};
