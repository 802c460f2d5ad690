// A thread: its rules, its turns and the composer.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { type Conversation, useConversation } from "./conversation.js";
import { SILENCE_SECONDS } from "./exchange.js";
import { useStored } from "./hooks.js";
import { Icon } from "./Icon.js";
import { problemOf } from "./problems.js";
import { Rules } from "./Rules.js";
import { useSettings, useWords } from "./settings.js";
import { TurnView } from "./TurnView.js";
import type { Place } from "./vaults.js";

interface Props {
  place: Place;
  /** Whether to play the sample, if the thread is empty. */
  plays?: boolean;
  /** What an empty thread shows. */
  welcome(send: Conversation["send"]): ComponentChildren;
  onExplain(message: string): void;
}

/** The page follows new text unless the user has scrolled further up than this. */
const FOLLOW_PX = 60;

export function Chat({ place, plays, welcome, onExplain }: Props): JSX.Element {
  const words = useWords();
  const conversation = useConversation(place);
  const { turns, state, send } = conversation;
  const statements = useStored(place.vault, () => place.vault.memory.statements());
  const startsPlaying = plays && turns?.length === 0;
  useEffect(() => void (startsPlaying && conversation.playSample()), [startsPlaying]);
  const scroller = useRef<HTMLDivElement>(null);
  const view = useRef({ follows: true, top: 0, width: 0 });

  function onScroll(): void {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0, clientWidth = 0 } = scroller.current ?? {};
    const isAtEnd = scrollHeight - scrollTop - clientHeight < FOLLOW_PX;
    // A change of width scrolls too, and that is not the user leaving the end.
    const wentUp = scrollTop < view.current.top && clientWidth === view.current.width;
    view.current = { follows: isAtEnd || (view.current.follows && !wentUp), top: scrollTop, width: clientWidth };
  }
  function follow(): void {
    if (view.current.follows && scroller.current?.querySelector(".turn"))
      scroller.current.scrollTop = scroller.current.scrollHeight;
  }
  useLayoutEffect(follow, [turns, statements]);
  useLayoutEffect(() => {
    const resizing = new ResizeObserver(follow);
    if (scroller.current) resizing.observe(scroller.current);
    return () => resizing.disconnect();
  }, []);

  return (
    <div class="chat">
      <Rules place={place} />
      <div
        class="scroller"
        ref={scroller}
        onScroll={onScroll}
        tabIndex={0}
        role="log"
        aria-label={words.messages}
        aria-busy={state !== "idle"}
      >
        {turns?.length === 0 && !plays && welcome(send)}
        {turns && turns.length > 0 && (
          <ol class="turns">
            {turns.map((turn, at) => {
              const isLast = at === turns.length - 1;
              const learned = statements.filter(({ message }) => message === turn.id);
              return (
                <TurnView
                  turn={turn}
                  learned={learned}
                  underWay={isLast && state !== "idle"}
                  onRetry={isLast ? () => send(turn.question) : undefined}
                  onExplain={onExplain}
                />
              );
            })}
          </ol>
        )}
      </div>
      <Composer
        {...conversation}
        isSample={Boolean(place.scope)}
        send={(text) => ((view.current.follows = true), send(text))}
      />
    </div>
  );
}

function Composer({
  turns,
  state,
  failure,
  draft,
  setDraft,
  send,
  stop,
  isSample,
}: Conversation & { isSample: boolean }): JSX.Element {
  const [{ provider, model }, words] = [useSettings(), useWords()];
  const isSilent = state === "answering" && turns?.at(-1)?.silent;
  const problem = isSilent ? words.silent(SILENCE_SECONDS) : failure !== undefined && problemOf(words, failure);
  const canStop = state === "answering" || state === "playing";
  const author = provider === "builtIn" ? words.builtInNote : words.modelNote(model);
  const notes = { playing: words.playing, elsewhere: words.elsewhere, idle: isSample && words.inSample, answering: "" };

  function submit(event: Event): void {
    event.preventDefault();
    if (state !== "idle" || !draft.trim()) return;
    setDraft("");
    send(draft.trim());
  }
  function onClick(event: MouseEvent): void {
    // Send and Stop take each other's place, so the second click of a double click would undo the first.
    if (event.detail > 1) return;
    if (canStop) stop();
    else submit(event);
  }
  function onKeyDown(event: KeyboardEvent): void {
    // Enter also confirms a Pinyin candidate, which Safari shows only by the key code.
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) submit(event);
  }

  return (
    <form class="composer" onSubmit={submit}>
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
      <div class="box">
        <textarea
          rows={1}
          aria-label={words.message}
          placeholder={words.placeholder}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <button
          type="button"
          class={canStop ? "round stop" : "round"}
          aria-label={canStop ? words.stop : words.send}
          onClick={onClick}
        >
          <Icon name={canStop ? "stop" : "send"} />
        </button>
      </div>
      <p class="note">{notes[state] || author}</p>
    </form>
  );
}
