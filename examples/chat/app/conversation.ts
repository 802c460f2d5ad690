// One thread as the page holds it: its stored turns, and the turn under way.
import type { Addition, Memory, ThreadEntry } from "kedge";
import { useEffect, useRef, useState } from "preact/hooks";
import { ask, messageOf } from "./models.js";
import { loadReceipt, type Receipt, receiptFor, requests, saveReceipt } from "./receipts.js";
import { responder } from "./responder.js";
import { SAMPLES } from "./sample.js";
import { BUDGETS, MODELS, type Settings, useSettings, useWords } from "./settings.js";

export interface Turn {
  /** The question's id, once it is stored. */
  id?: string;
  question: string;
  answer: string;
  given?: { trace: string; cut: boolean; added: Addition[] };
  receipt?: Receipt;
}

export interface Conversation {
  /** Absent until the thread has been read. */
  turns: Turn[] | undefined;
  state: "idle" | "answering" | "playing";
  problem: string | undefined;
  send(text: string): void;
  playSample(): void;
  stop(): void;
}

const SAMPLE_PAUSE_MS = 250;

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

export function useConversation(memory: Memory, id: string): Conversation {
  const [settings, words] = [useSettings(), useWords()];
  const [turns, setTurns] = useState<Turn[]>();
  const [state, setState] = useState<Conversation["state"]>("idle");
  const [problem, setProblem] = useState<string>();
  const running = useRef<AbortController | undefined>(undefined);
  const read = async (): Promise<Turn[]> => turnsOf(await memory.thread(id).entries());

  useEffect(() => {
    const refresh = (): void => {
      if (!running.current)
        read().then(
          (stored) => running.current || setTurns(stored),
          (error: unknown) => setProblem(messageOf(error)),
        );
    };
    refresh();
    const stop = memory.on("change", refresh);
    return () => {
      stop();
      running.current?.abort();
    };
  }, [memory, id]);

  async function exchange(using: Settings, signal: AbortSignal, question: string, scripted?: string): Promise<void> {
    const stored = await read();
    const isRetry = stored.at(-1)?.question === question && stored.at(-1)?.answer === "";
    const turn: Turn = { question, answer: "" };
    const show = (): void => setTurns([...(isRetry ? stored.slice(0, -1) : stored), { ...turn }]);
    show();

    let noting: Promise<void> | undefined;
    let broken = 0;
    const stops = [
      memory.on("violation", ({ thread }) => (broken += Number(thread === id))),
      memory.on("prepare", ({ thread, trace }) => {
        if (thread !== id) return;
        turn.given = { ...trace, trace: trace.id };
        noting = receiptFor(trace, using.model, scripted ? "sample" : using.model)
          .then((receipt) => void (turn.receipt = receipt))
          .then(show);
      }),
    ];
    const send: typeof fetch = (url, init) => {
      if (turn.given) requests.set(turn.given.trace, String(init?.body));
      return (using.provider === "builtIn" ? responder(words, scripted) : fetch)(url, init);
    };
    const thread = memory.thread(id, { history: "stored", budget: using.budget, fetch: send });
    try {
      for await (const piece of ask(using, { system: words.system, text: question, fetch: thread.fetch, signal })) {
        turn.answer += piece;
        show();
      }
    } finally {
      for (const stop of stops) stop();
      await noting;
      if (turn.given && turn.receipt) saveReceipt(turn.given.trace, { ...turn.receipt, broken });
    }
  }

  async function run(
    as: Conversation["state"],
    work: (signal: AbortSignal) => Promise<void>,
    typed?: string,
  ): Promise<void> {
    if (running.current) return;
    const { signal } = (running.current = new AbortController());
    setState(as);
    setProblem(undefined);
    await work(signal).catch((error: unknown) => signal.aborted || setProblem(messageOf(error)));
    // A message that failed before it was stored stays on the page, to be tried again.
    const withTyped = (stored: Turn[]): Turn[] =>
      typed && stored.length <= (turns?.length ?? 0) && stored.at(-1)?.question !== typed
        ? [...stored, { question: typed, answer: "" }]
        : stored;
    await read()
      .then(withTyped)
      .then(setTurns, (error: unknown) => setProblem(messageOf(error)));
    running.current = undefined;
    setState("idle");
  }

  async function play(signal: AbortSignal): Promise<void> {
    const using: Settings = { ...settings, provider: "builtIn", model: MODELS.builtIn, budget: BUDGETS[0] };
    for (const [question, answer] of SAMPLES[settings.language]) {
      signal.throwIfAborted();
      await exchange(using, signal, question, answer);
      await new Promise((resolve) => setTimeout(resolve, SAMPLE_PAUSE_MS));
    }
  }

  return {
    turns,
    state,
    problem,
    send: (text) => void run("answering", (signal) => exchange(settings, signal, text), text),
    playSample: () => void run("playing", play),
    stop: () => running.current?.abort(),
  };
}
