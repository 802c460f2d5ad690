// One thread as the page holds it: its stored turns, the turn under way, and the draft.
import { useEffect, useRef, useState } from "preact/hooks";
import { exchange, readTurns, recover, type Turn } from "./exchange.js";
import { SAMPLES } from "./sample.js";
import { BUDGETS, MODELS, type Settings, useSettings, useWords } from "./settings.js";
import { keyOf, type Place } from "./vaults.js";

export interface Conversation {
  /** Absent until the thread has been read. */
  turns: Turn[] | undefined;
  /** "elsewhere" while another tab is being answered. */
  state: "idle" | "answering" | "playing" | "elsewhere";
  /** What was thrown, if the last thing failed. */
  failure: unknown;
  draft: string;
  setDraft(text: string): void;
  send(text: string): void;
  playSample(): void;
  stop(): void;
}

const SAMPLE_PAUSE_MS = 250;

export function useConversation(place: Place): Conversation {
  const [settings, words] = [useSettings(), useWords()];
  // The lock is held by the tab that is being answered, so that two turns never cross.
  const [lock, draftKey] = [keyOf("turn", place), keyOf("draft", place)];
  const [turns, setTurns] = useState<Turn[]>();
  const [state, setState] = useState<Conversation["state"]>("idle");
  const [failure, setFailure] = useState<unknown>();
  const [draft, showDraft] = useState(() => sessionStorage.getItem(draftKey) ?? "");
  const running = useRef<AbortController | undefined>(undefined);

  function setDraft(text: string): void {
    showDraft(text);
    if (text) sessionStorage.setItem(draftKey, text);
    else sessionStorage.removeItem(draftKey);
  }

  useEffect(() => {
    let latest = 0;
    async function read(): Promise<void> {
      const mine = ++latest;
      const { held = [] } = await navigator.locks.query();
      const isElsewhere = held.some(({ name, mode }) => name === lock && mode === "exclusive");
      const stored = await readTurns(place);
      if (running.current || mine !== latest) return;
      setTurns(stored);
      setState(isElsewhere ? "elsewhere" : "idle");
      if (isElsewhere) await navigator.locks.request(lock, { mode: "shared" }, () => mine === latest && refresh());
    }
    const refresh = (): void => void (running.current ?? read().catch(setFailure));
    void recover(place).catch(setFailure).then(refresh);
    const stop = place.vault.onChange(refresh);
    return () => {
      latest++;
      stop();
      running.current?.abort();
    };
  }, [lock]);

  async function take(using: Settings, signal: AbortSignal, question: string, scripted?: string): Promise<void> {
    const stored = await readTurns(place);
    const isRetry = stored.at(-1)?.question === question && stored.at(-1)?.answer === "";
    const before = isRetry ? stored.slice(0, -1) : stored;
    const show = (turn: Turn): void => setTurns([...before, turn]);
    await exchange({ place, settings: using, words, question, scripted, signal, show });
  }

  async function run(as: Conversation["state"], work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal } = (running.current = new AbortController());
    setState(as);
    setFailure(undefined);
    await navigator.locks
      .request(lock, { signal }, () => work(signal))
      .catch((error: unknown) => signal.aborted || setFailure(error));
    await readTurns(place).then(setTurns, setFailure);
    running.current = undefined;
    setState("idle");
  }

  async function send(text: string): Promise<void> {
    const before = turns?.at(-1);
    await run("answering", (signal) => take(settings, signal, text));
    // A message that never reached the vault goes back to the composer, before whatever was typed since.
    const last = (await readTurns(place).catch(() => [])).at(-1);
    const isStored = last && (last.id !== before?.id || (before?.question === text && !before.answer));
    if (!isStored) setDraft([text, sessionStorage.getItem(draftKey)].filter(Boolean).join("\n"));
  }

  async function play(signal: AbortSignal): Promise<void> {
    const using: Settings = { ...settings, provider: "builtIn", model: MODELS.builtIn, budget: BUDGETS[0] };
    for (const [question, answer] of SAMPLES[settings.language]) {
      signal.throwIfAborted();
      await take(using, signal, question, answer);
      await new Promise((resolve) => setTimeout(resolve, SAMPLE_PAUSE_MS));
    }
  }

  return {
    turns,
    state,
    failure,
    draft,
    setDraft,
    send: (text) => void (running.current ?? send(text)),
    playSample: () => void (running.current ?? run("playing", play)),
    stop: () => running.current?.abort(),
  };
}
