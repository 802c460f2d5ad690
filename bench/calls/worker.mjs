// Runs the step named in a request's body, in the Durable Object named by its path.
import * as kedge from "kedge";
import { durableObjectStore } from "kedge/edge";
import { steps } from "./steps.mjs";

export class Bench {
  /** @param {{ storage: Parameters<typeof durableObjectStore>[0] }} state */
  constructor({ storage }) {
    this.steps = steps(kedge, () => durableObjectStore(storage));
  }

  /** @param {Request} request */
  async fetch(request) {
    /** @type {[keyof import("./steps.mjs").Steps, never]} */
    const [step, input] = await request.json();
    return Response.json(await this.steps[step](input));
  }
}

export default {
  /** @param {Request} request @param {{ BENCH: { getByName(name: string): Bench } }} env */
  fetch: (request, { BENCH }) => BENCH.getByName(new URL(request.url).pathname).fetch(request),
};
