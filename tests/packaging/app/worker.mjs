import * as kedge from "kedge";
import { job } from "./job.mjs";
import { settled } from "./report.mjs";

settled(job(kedge)).then((outcome) => postMessage(outcome));
