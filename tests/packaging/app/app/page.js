"use client";
import * as kedge from "kedge";
import { useEffect } from "react";
import { job } from "../job.mjs";
import { report } from "../report.mjs";

export default function Page() {
  useEffect(() => report(job(kedge), new Worker(new URL("../worker.mjs", import.meta.url), { type: "module" })), []);
  return null;
}
