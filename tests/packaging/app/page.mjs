import * as kedge from "kedge";
import { job } from "./job.mjs";
import { report } from "./report.mjs";

report(job(kedge), new Worker(new URL("./worker.mjs", import.meta.url), { type: "module" }));
