import * as kedge from "kedge";
import { fileStore } from "kedge/node";
import { job } from "./job.mjs";

console.log(
  JSON.stringify(await job(kedge, { store: fileStore(`vault-${process.pid}`), passphrase: "a test passphrase" })),
);
