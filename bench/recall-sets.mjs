// Reads the public recall sets into one shape: vaults of dated threads, each with its questions.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/**
 * @typedef {{ role: "user" | "assistant", content: string, at: Date }} Message
 * @typedef {{ text: string, at: Date, gold: Message[], threads: number[] }} Question
 * @typedef {{ threads: Message[][], questions: Question[] }} Vault
 * @typedef {{ role: "user" | "assistant", content: string, has_answer?: boolean }} LongMemTurn
 * @typedef {{ speaker: string, dia_id: string, text: string, blip_caption?: string }} LocomoTurn
 */

const DAY = 86_400_000;

/** @param {string} data @param {string} name */
function load(data, name) {
  const text = gunzipSync(readFileSync(join(data, `${name}.gz`))).toString();
  return name.endsWith(".jsonl")
    ? text
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : JSON.parse(text);
}

/** A date whose numbers run from the year down to the minute, whatever lies between them. @param {string} text */
function numericDate(text) {
  const [year = 0, month = 1, ...rest] = (text.match(/\d+/g) ?? []).map(Number);
  return new Date(Date.UTC(year, month - 1, ...rest));
}

/** @param {string} text @param {Date} at @param {Message[]} gold @param {Message[][]} threads @returns {Question} */
function question(text, at, gold, threads) {
  const holders = new Set(gold.map((message) => threads.findIndex((thread) => thread.includes(message))));
  return { text, at, gold, threads: [...holders] };
}

/** @param {string} data @returns {Generator<Vault>} */
export function* longMemEval(data) {
  for (const row of load(data, "recall/longmemeval_s.jsonl")) {
    /** @type {Message[]} */
    const gold = [];
    const threads = /** @type {LongMemTurn[][]} */ (row.haystack_sessions).map((session, n) =>
      session.map(({ role, content, has_answer }) => {
        const message = { role, content, at: numericDate(row.haystack_dates[n]) };
        if (has_answer) gold.push(message);
        return message;
      }),
    );
    const answers = [...threads.keys()].filter((n) => row.answer_session_ids.includes(row.haystack_session_ids[n]));
    yield { threads, questions: [{ text: row.question, at: numericDate(row.question_date), gold, threads: answers }] };
  }
}

/** @param {string} data @returns {Generator<Vault>} */
export function* locomo(data) {
  for (const { conversation, qa } of load(data, "recall/locomo.json")) {
    /** @type {Map<string, Message>} */
    const byId = new Map();
    const sessions = Object.keys(conversation).filter((name) => /^session_\d+$/.test(name));
    const threads = sessions.map((name) => {
      const [time, date] = conversation[`${name}_date_time`].split(" on ");
      const at = new Date(`${date} ${time} UTC`);
      return /** @type {LocomoTurn[]} */ (conversation[name]).map(({ speaker, dia_id, text, blip_caption }) => {
        const content = `${speaker}: ${text}${blip_caption ? ` [photo: ${blip_caption}]` : ""}`;
        /** @type {Message} */
        const message = { role: speaker === conversation.speaker_a ? "user" : "assistant", content, at };
        byId.set(dia_id, message);
        return message;
      });
    });
    const now = new Date(Math.max(...threads.flat().map(({ at }) => at.getTime())) + DAY);
    const questions = [];
    for (const { question: text, evidence, category } of qa) {
      const gold = [...new Set(evidence.join(" ").match(/D\d+:\d+/g))].flatMap((id) => byId.get(id) ?? []);
      if (category !== 5 && gold.length > 0) questions.push(question(text, now, gold, threads));
    }
    yield { threads, questions };
  }
}

/** Each message is a thread of its own, among all of MemoryBank. @param {string} data @returns {Generator<Vault>} */
export function* memDaily(data) {
  /** @type {Message[][]} */
  const filler = [];
  for (const { history } of Object.values(load(data, "recall/memorybank_zh.json"))) {
    for (const [date, turns] of Object.entries(history)) {
      const at = numericDate(date);
      filler.push(
        /** @type {{ query: string, response: string }[]} */ (turns).flatMap(({ query, response }) => [
          { role: "user", content: query, at },
          { role: "assistant", content: response, at },
        ]),
      );
    }
  }
  for (const row of load(data, "recall/memdaily_zh.json")) {
    const [asked] = row.question_list;
    const [threads, gold] = [[...filler], /** @type {Message[]} */ ([])];
    for (const { mid, message: content, time } of row.message_list) {
      /** @type {Message} */
      const message = { role: "user", content, at: numericDate(time) };
      threads.push([message]);
      if (asked.target_step_id.includes(mid)) gold.push(message);
    }
    yield { threads, questions: [question(asked.question, numericDate(asked.time), gold, threads)] };
  }
}

/** IFEval's English prompts, which have nothing to do with any vault. @param {string} data @returns {string[]} */
export function unrelatedPrompts(data) {
  /** @type {{ prompt: string, instruction_id_list: string[] }[]} */
  const rows = load(data, "rules/ifeval_verdicts.jsonl");
  return [...new Set(rows.filter((row) => row.instruction_id_list[0]?.startsWith("en:")).map((row) => row.prompt))];
}
