import * as kedge from "kedge";
import { fileStore } from "kedge/node";
import { job } from "../../job.mjs";
import { settled } from "../../report.mjs";

export async function POST() {
  return Response.json(await settled(job(kedge, { store: fileStore("vault-next"), key: new Uint8Array(32).fill(7) })));
}
