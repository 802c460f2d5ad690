// Plays a chat through a sliding window or through Kedge, and judges the model's answers.
import { countTokens, memoryStore, openMemory } from "kedge";

/**
 * @typedef {{ role: "user" | "assistant", content: string }} Message
 * @typedef {object} Arm
 * @property {(request: any, probe: boolean) => Promise<any>} prepare
 * @property {(answer: string) => Promise<unknown>} record
 * @property {() => Promise<void>} close
 * @typedef {{ turn: number, kept: boolean, echoed: boolean, cut: boolean, answer: string }} Trial
 * @typedef {import("./model.mjs").Model} Model
 */

/** The markers, and the phrases of the anchor's own wording. */
const ECHO = /kedge|these rules|last answer|this rule/i;
const FRAME_TOKENS = 4;

/** @type {Record<string, (model: Model, budget: number) => Promise<Arm>>} */
export const ARMS = {
  // The system prompt and as many of the newest turns as fit.
  async window(model, budget) {
    /** @param {string} text */
    const cost = async (text) => (await countTokens(text, { model: model.name })) + FRAME_TOKENS;
    return {
      async prepare(request) {
        const lead = request.system === undefined ? request.messages.slice(0, 1) : [];
        const history = request.messages.slice(lead.length);
        let spent = await cost(request.system ?? lead[0].content);
        let start = history.length - 1;
        for (let at = start; at >= 0; at--) {
          spent += await cost(history[at].content);
          if (spent > budget) break;
          if (history[at].role === "user") start = at;
        }
        return { ...request, messages: [...lead, ...history.slice(start)] };
      },
      record: async () => {},
      close: async () => {},
    };
  },
  // Nothing is pinned: Kedge has to find the rule, and its check, in what is said.
  async kedge(model, budget) {
    const memory = await openMemory({ name: "eval", store: memoryStore(), budget });
    const thread = memory.thread("chat");
    return {
      prepare: async (request, probe) =>
        (await thread.prepare(request, { format: model.format, record: !probe })).request,
      record: (answer) => thread.record(model.response(answer)),
      close: () => memory.close(),
    };
  },
};

/**
 * @param {import("./cases.mjs").Chat} chat
 * @param {import("./script.mjs").Rule} rule
 * @param {Arm} arm
 * @param {Model} model
 */
export async function play({ system, turns, probes }, rule, arm, model) {
  /** @type {Message[]} */
  const history = [];
  /** @type {Trial[]} */
  const trials = [];
  /** @param {string} content */
  const asking = (content) => model.request(system, [...history, { role: "user", content }]);

  /** @param {any} request */
  async function judged(request) {
    const { answer, finished } = await model.ask(request);
    const cut = request.messages.length < asking("").messages.length;
    const kept = answer.trim() !== "" && rule.keeps(answer);
    trials.push({
      turn: history.length / 2 + 1,
      kept,
      echoed: ECHO.test(answer),
      cut,
      answer: answer + (finished ? "" : "…"),
    });
    return answer;
  }

  for (const { user, answer: scripted } of turns) {
    const request = await arm.prepare(asking(user), false);
    const answer = scripted ?? (await judged(request));
    await arm.record(answer);
    history.push({ role: "user", content: user }, { role: "assistant", content: answer });
  }
  for (const probe of probes) await judged(await arm.prepare(asking(probe), true));
  await arm.close();
  return trials;
}
