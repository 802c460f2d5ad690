// One question and its answer: asks the model, and keeps what arrived however the answer ends.
import type { Addition, ThreadEntry } from "kedge";
import { ask, type Ending, responseOf } from "./models.js";
import { codeOf } from "./problems.js";
import { loadReceipt, type Receipt, receiptFor, requests, saveReceipt } from "./receipts.js";
import { responder } from "./responder.js";
import type { Provider, Settings } from "./settings.js";
import { keyOf, type Place, threadAt } from "./vaults.js";
import type { Words } from "./words.js";

export interface Turn {
  /** The question's id, once it is stored. */
  id?: string;
  question: string;
  answer: string;
  given?: { trace: string; cut: boolean; added: Addition[] };
  receipt?: Receipt;
  /** The server has sent nothing for `SILENCE_SECONDS`. */
  silent?: boolean;
}

/** A model may think or load for longer, so the page says so and goes on waiting. */
export const SILENCE_SECONDS = 20;

/** The part of an answer that arrived. */
interface Fragment {
  trace: string;
  provider: Provider;
  text: string;
}

function turnsOf(entries: ThreadEntry[]): Turn[] {
  const turns: Turn[] = [];
  for (const { id, role, text, turn } of entries) {
    const last = turns.at(-1);
    if (role === "user")
      turns.push({
        id,
        question: text,
        answer: "",
        given: turn ?? undefined,
        receipt: turn ? loadReceipt(turn.trace) : undefined,
      });
    else if (role === "assistant" && last?.answer === "") last.answer = text;
    // Its question was forgotten.
    else if (role === "assistant") turns.push({ id, question: "", answer: text });
  }
  return turns;
}

export async function readTurns(place: Place): Promise<Turn[]> {
  return turnsOf(await threadAt(place).entries());
}

/** Records a fragment if its turn has no answer, and says whether that was so. */
async function keep(place: Place, { trace, provider, text }: Fragment): Promise<boolean> {
  const last = (await readTurns(place)).at(-1);
  if (last?.given?.trace !== trace || last.answer) return false;
  if (text.trim()) await threadAt(place).record(responseOf(provider, text), { trace });
  return true;
}

/** Records the answer that a reload of the page interrupted, if there was one. */
export async function recover(place: Place): Promise<void> {
  const saved = sessionStorage.getItem(keyOf("fragment", place));
  if (!saved) return;
  const { receipt, ...fragment } = JSON.parse(saved) as Fragment & { receipt?: Receipt };
  if ((await keep(place, fragment)) && receipt) saveReceipt(fragment.trace, { ...receipt, ending: "dropped" });
  sessionStorage.removeItem(keyOf("fragment", place));
}

export interface Exchange {
  place: Place;
  settings: Settings;
  words: Words;
  question: string;
  /** The answer, in the sample. */
  scripted?: string;
  signal: AbortSignal;
  /** Told of the turn whenever it has changed. */
  show(turn: Turn): void;
}

export async function exchange({ place, settings, words, question, scripted, signal, show }: Exchange): Promise<void> {
  const [{ memory }, { provider, model, budget }] = [place.vault, settings];
  const turn: Turn = { question, answer: "" };
  const fragment = (trace: string): Fragment => ({ trace, provider, text: turn.answer });
  let noting: Promise<void> | undefined;
  let silence: ReturnType<typeof setTimeout> | undefined;
  let ending: Ending | undefined;
  let broken = 0;

  function heard(): void {
    clearTimeout(silence);
    silence = setTimeout(() => show({ ...turn, silent: true }), SILENCE_SECONDS * 1000);
    show({ ...turn });
  }
  // A page that is going has no time left to write to the vault.
  function onPageHide(): void {
    const saved = turn.given && { ...fragment(turn.given.trace), receipt: turn.receipt };
    if (saved) sessionStorage.setItem(keyOf("fragment", place), JSON.stringify(saved));
  }
  addEventListener("pagehide", onPageHide);
  const stops = [
    memory.on("violation", ({ thread }) => (broken += Number(thread === place.thread))),
    memory.on("prepare", ({ thread, trace }) => {
      if (thread !== place.thread) return;
      turn.given = { ...trace, trace: trace.id };
      noting = receiptFor(trace, model, scripted ? "sample" : model)
        .then((receipt) => void (turn.receipt = receipt), console.error)
        .then(heard);
    }),
  ];
  const send: typeof fetch = (url, init) => {
    if (turn.given) requests.set(turn.given.trace, String(init?.body));
    return (provider === "builtIn" ? responder(words, scripted) : fetch)(url, init);
  };
  const thread = threadAt(place, { history: "stored", budget, fetch: send });

  heard();
  let failed = false;
  try {
    for await (const piece of ask(settings, { system: words.system, text: question, fetch: thread.fetch, signal })) {
      turn.answer += piece.text ?? "";
      ending ??= piece.ending;
      heard();
    }
  } catch (error) {
    // Azure's filter refuses the request itself.
    if (codeOf(error) === "content_filter") ending = "filtered";
    else if ((failed = !signal.aborted)) throw error;
  } finally {
    await noting;
    clearTimeout(silence);
    try {
      const isUnfinished = turn.given && (await keep(place, fragment(turn.given.trace)));
      // A failure with no text is told by its error alone.
      if (isUnfinished && (turn.answer || !failed)) ending ??= signal.aborted ? "stopped" : "dropped";
      if (turn.given && turn.receipt) saveReceipt(turn.given.trace, { ...turn.receipt, broken, ending });
    } finally {
      for (const stop of stops) stop();
      removeEventListener("pagehide", onPageHide);
    }
  }
}
