// Scores `redact` at "strict" on Presidio's synthetic sentences and MultiPriv's Chinese paragraphs, and
// scores and times the default level. A value counts as masked when none of its letters or digits is left. Presidio's
// odd templates and MultiPriv's odd records are held out.

import { readFileSync } from "node:fs";
import { redact } from "kedge";
import { records, showMisses, Tally } from "./data.mjs";

/** @typedef {{ group: string, start: number, end: number }} Label */

const STRUCTURED = /CREDIT_CARD|EMAIL|PHONE|IBAN|SSN|IP_ADDRESS|DRIVER_LICENSE|DOMAIN_NAME/;
const tally = new Tally();

/**
 * @param {string} set
 * @param {boolean} heldOut
 * @param {string} text
 * @param {Label[]} labels
 */
async function score(set, heldOut, text, labels) {
  const name = `${set}, ${heldOut ? "held out" : "tuning"}`;
  const { spans } = await redact(text, { level: "strict" });
  /** @type {(ranges: { start: number, end: number }[], at: number) => boolean} */
  const covers = (ranges, at) => ranges.some(({ start, end }) => start <= at && at < end);
  const letters = [...text.matchAll(/[\p{L}\p{N}]/gu)].map(({ index }) => index);
  for (const label of labels.filter(({ group }) => group)) {
    const masked = letters.every((at) => !covers([label], at) || covers(spans, at));
    tally.add(`${name}: ${label.group}`, masked);
    if (showMisses && !heldOut && !masked)
      console.log(`left ${label.group}: ${JSON.stringify(text.slice(label.start, label.end))}`);
  }
  const other = letters.filter((at) => !covers(labels, at));
  const extra = other.filter((at) => covers(spans, at));
  tally.add(`${name}: other text masked`, extra.length, other.length);
  if (showMisses && !heldOut && extra.length) console.log(`masked: ${extra.map((at) => text[at]).join("")}`);
}

for (const { full_text, spans, template_id } of records("pii/presidio_synth.json.gz")) {
  /** @type {Label[]} */
  const labels = [];
  for (const { entity_type: type, start_position: start, end_position: end } of spans) {
    const group =
      type === "PERSON" ? "names" : type === "STREET_ADDRESS" ? "addresses" : STRUCTURED.test(type) ? "structured" : "";
    labels.push({ group, start, end });
  }
  await score("Presidio", template_id % 2 === 1, full_text, labels);
}

for (const [index, person] of records("pii/multipriv_zh.json.gz").entries()) {
  const text = person.naturalParagraph;
  const doctor = person.doctor
    .split(" ")
    .at(-1)
    .replace(/(副?主任)?(医生|医师)$/, "");
  const values = {
    names: [person.name, doctor],
    structured: [person.idCardNumbers, person.phoneNumbers, person.emailAddress],
    addresses: [person.location],
  };
  /** @type {Label[]} */
  const labels = [];
  for (const [group, listed] of Object.entries(values)) {
    for (const value of listed.filter(Boolean)) {
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + 1)) {
        labels.push({ group, start, end: start + value.length });
      }
    }
  }
  await score("MultiPriv", index % 2 === 1, text, labels);
}

// Model-written secrets as people type them, and ordinary text that looks like them. The last batch is held out.
for (const batch of [1, 2, 3]) {
  /** @type {{ secrets: { text: string, secret: string }[], ordinary: string[] }} */
  const typed = JSON.parse(readFileSync(new URL(`../talk/secrets-${batch}.json`, import.meta.url), "utf8"));
  const heldOut = batch === 3;
  const name = `Typed secrets ${batch}, ${heldOut ? "held out" : "tuning"}`;
  for (const { text, secret } of typed.secrets) {
    const { spans } = await redact(text);
    const letters = [...secret.matchAll(/[\p{L}\p{N}]/gu)].map(({ index }) => text.indexOf(secret) + index);
    const masked = letters.every((at) => spans.some(({ start, end }) => start <= at && at < end));
    tally.add(`${name}: masked`, masked);
    if (showMisses && !heldOut && !masked) console.log(`left: ${JSON.stringify(secret)} in ${JSON.stringify(text)}`);
  }
  for (const text of typed.ordinary) {
    const masked = (await redact(text)).text;
    tally.add(`${name}: look-alikes changed`, masked !== text);
    if (showMisses && !heldOut && masked !== text) console.log(`masked: ${JSON.stringify(masked)}`);
  }
}

// A model's answers hold no secrets, so any span here is a false alarm.
const answers = records("rules/ifeval_verdicts.jsonl.gz").map(({ response }) => response);
for (const answer of answers) {
  for (const level of /** @type {const} */ (["secrets", "strict"])) {
    const { spans } = await redact(answer, { level });
    tally.add(
      `IFEval's answers: text masked at ${level}`,
      spans.reduce((sum, { start, end }) => sum + end - start, 0),
      answer.length,
    );
  }
}
tally.print();

const clean = answers.join("\n");
let best = Infinity;
for (let run = 0; run < 10; run++) {
  const start = performance.now();
  await redact(clean);
  best = Math.min(best, performance.now() - start);
}
console.log(`"secrets" through redact(): ${(Buffer.byteLength(clean) / best / 1000).toFixed(0)} MB/s`);
