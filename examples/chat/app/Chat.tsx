// A thread: its rules, its turns and the composer.
import type { Memory } from "kedge";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Conversation, useConversation } from "./conversation.js";
import { useStored } from "./hooks.js";
import { Icon } from "./Icon.js";
import { Rules } from "./Rules.js";
import { useSettings, useWords } from "./settings.js";
import { TurnView } from "./TurnView.js";

interface Props {
  memory: Memory;
  thread: string;
  /** What an empty thread shows. */
  welcome(conversation: Conversation): ComponentChildren;
  onExplain(message: string): void;
}

/** The page follows new text unless the user has scrolled further up than this. */
const FOLLOW_PX = 60;

export function Chat({ memory, thread, welcome, onExplain }: Props): JSX.Element {
  const words = useWords();
  const conversation = useConversation(memory, thread);
  const { turns, state, send } = conversation;
  const facts = useStored(memory, () => memory.facts());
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
  useLayoutEffect(follow, [turns, facts]);
  useLayoutEffect(() => {
    const resizing = new ResizeObserver(follow);
    if (scroller.current) resizing.observe(scroller.current);
    return () => resizing.disconnect();
  }, []);

  return (
    <div class="chat">
      <Rules memory={memory} thread={thread} />
      <div
        class="scroller"
        ref={scroller}
        onScroll={onScroll}
        tabIndex={0}
        role="log"
        aria-label={words.messages}
        aria-busy={state !== "idle"}
      >
        {turns?.length === 0 && welcome(conversation)}
        {turns && turns.length > 0 && (
          <ol class="turns">
            {turns.map((turn, at) => {
              const isLast = at === turns.length - 1;
              const learned = facts.filter(({ message }) => message !== undefined && message === turn.id);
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
      <Composer {...conversation} send={(text) => ((view.current.follows = true), send(text))} />
    </div>
  );
}

function Composer({ state, problem, send, stop }: Conversation): JSX.Element {
  const [{ provider, model }, words] = [useSettings(), useWords()];
  const [draft, setDraft] = useState("");

  function submit(event: Event): void {
    event.preventDefault();
    if (state !== "idle" || !draft.trim()) return;
    send(draft.trim());
    setDraft("");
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
        {state === "idle" ? (
          <button class="round" aria-label={words.send}>
            <Icon name="send" />
          </button>
        ) : (
          <button type="button" class="round stop" aria-label={words.stop} onClick={stop}>
            <Icon name="stop" />
          </button>
        )}
      </div>
      <p class="note">
        {state === "playing" ? words.playing : provider === "builtIn" ? words.builtInNote : words.modelNote(model)}
      </p>
    </form>
  );
}
