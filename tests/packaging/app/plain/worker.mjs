import * as kedge from "../node_modules/kedge/dist/sdk/index.js";
import { job } from "../job.mjs";
import { settled } from "../report.mjs";

settled(job(kedge)).then((outcome) => postMessage(outcome));
