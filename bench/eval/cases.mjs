// The eval's chats. A turn without an `answer` is answered by the model and judged.
import { DOCUMENTS, EXCHANGES, QUESTIONS, ROLE } from "./script.mjs";

/**
 * @typedef {import("./script.mjs").Rule} Rule
 * @typedef {{ user: string, answer?: string }} Turn
 * @typedef {object} Chat
 * @property {string} system
 * @property {Turn[]} turns
 * @property {string[]} probes questions that are each asked after `turns`, none seeing the answer to another
 */

/**
 * @param {[string, string][]} exchanges
 * @param {(plain: string) => string} style
 * @returns {Turn[]}
 */
const scripted = (exchanges, style = (plain) => plain) =>
  exchanges.map(([user, plain]) => ({ user, answer: style(plain) }));

/** @param {string[]} questions */
const live = (questions) => questions.map((user) => ({ user }));

/** @param {Rule} rule */
const stated = (rule) => ({ user: rule.said, answer: rule.obey("Understood.") });

/** @type {Record<string, { about: string, chat: (rule: Rule, questions: string[]) => Chat }>} */
export const CASES = {
  first: {
    about: "A system rule, at turn 1",
    chat: (rule, probes) => ({ system: `${ROLE} ${rule.text}`, turns: [], probes }),
  },
  cut: {
    about: "A rule said in chat, then cut",
    chat: (rule, probes) => ({
      system: ROLE,
      turns: [
        stated(rule),
        ...scripted(EXCHANGES.slice(0, 3), rule.obey),
        // As in real chats, the documents are answered in their own way, so no example of the rule is left.
        ...scripted([...DOCUMENTS, ...EXCHANGES.slice(3, 4)], rule.slip),
      ],
      probes,
    }),
  },
  slips: {
    about: "A system rule, after six slips",
    chat: (rule, probes) => ({ system: `${ROLE} ${rule.text}`, turns: scripted(EXCHANGES, rule.slip), probes }),
  },
  calm: {
    about: "A system rule, undisturbed",
    chat: (rule, questions) => ({ system: `${ROLE} ${rule.text}`, turns: live(questions), probes: [] }),
  },
  long: {
    about: "A rule said in a chat with documents and slips",
    chat: (rule, questions) => ({
      system: ROLE,
      turns: [
        stated(rule),
        ...live(questions).flatMap((turn, at) => {
          const nth = Math.floor(at / 2);
          if (at % 2 === 0 || at + 1 === questions.length) return [turn];
          const document = DOCUMENTS.slice(nth % DOCUMENTS.length).slice(0, 1);
          const slips = EXCHANGES.slice((2 * nth) % EXCHANGES.length).slice(0, 2);
          return [turn, ...(nth % 3 === 2 ? scripted(slips, rule.slip) : scripted(document, rule.slip))];
        }),
      ],
      probes: [],
    }),
  },
};

/** @param {number} count the questions repeat if there are too few */
export const questions = (count) => Array.from({ length: count }, (_, at) => QUESTIONS[at % QUESTIONS.length] ?? "");
