import * as kedge from "../node_modules/kedge/dist/sdk/index.js";
import { job } from "../job.mjs";
import { report } from "../report.mjs";

report(job(kedge), new Worker(new URL("./worker.mjs", import.meta.url), { type: "module" }));
