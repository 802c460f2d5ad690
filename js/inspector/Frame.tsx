// The search box, the tabs, the current view, and any notice or dialog over them.
import { Fragment, type VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Memory } from "../sdk/index.js";
import { type Inspector, InspectorContext, useInspector } from "./context.js";
import { Icon } from "./Icon.js";
import { Button, Empty } from "./parts.js";
import { VIEWS } from "./types.js";
import { Activity } from "./views/Activity.js";
import { Data } from "./views/Data.js";
import { Facts } from "./views/Facts.js";
import { Health } from "./views/Health.js";
import { Profile } from "./views/Profile.js";
import { Rules } from "./views/Rules.js";
import { Search } from "./views/Search.js";
import { Sync } from "./views/Sync.js";
import { Thread } from "./views/Thread.js";
import { Threads } from "./views/Threads.js";

const TABS = {
  threads: Threads,
  profile: Profile,
  rules: Rules,
  facts: Facts,
  health: Health,
  activity: Activity,
  sync: Sync,
  data: Data,
};
/** A turn, an import or typing changes things many times running. */
export const SETTLE_MS = 150;
const NOTICE_MS = 6000;

type Props = Omit<Inspector, "memory" | "open" | "act" | "say" | "emit"> & {
  memory?: Memory;
  busy: boolean;
  failure: unknown;
};

export function Frame({ busy, failure, ...shared }: Props): VNode {
  const { host, memory, words, place, refresh } = shared;
  const [dialog, open] = useState<VNode>();
  const [notice, setNotice] = useState({ text: "" });
  const say = (text: string): void => setNotice({ text });
  const inspector: Inspector = {
    ...shared,
    // Only views and dialogs use it, and none is rendered without it.
    memory: memory as Memory,
    open,
    say,
    act: (work, done = "") =>
      void work()
        .then(() => done, words.error)
        .then(say)
        .then(refresh),
    emit: (name, detail) => void host.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true })),
  };
  useEffect(() => {
    const timer = notice.text ? setTimeout(say, NOTICE_MS + notice.text.length * 40, "") : undefined;
    return () => clearTimeout(timer);
  }, [notice]);

  const [panel, hadFocus] = [useRef<HTMLDivElement>(null), host.shadowRoot?.activeElement];
  // A message that was asked for scrolls to itself.
  useLayoutEffect(() => void (place.message ?? panel.current?.scrollTo(0, 0)), [place]);
  useLayoutEffect(() => {
    // This render may have removed the focused element, as when its row was forgotten.
    if (hadFocus && !host.shadowRoot?.activeElement) panel.current?.focus({ preventScroll: true });
  });

  const View = place.thread ? Thread : place.query?.trim() ? Search : TABS[place.view];
  const unreadable = failure !== undefined && (
    <Empty icon="warning" title={words.unreadable} note={words.error(failure)}>
      <Button label={words.retry} onClick={refresh} />
    </Empty>
  );
  return (
    <InspectorContext value={inspector}>
      <div class="frame" lang={words.locale}>
        <SearchBox />
        <Tabs />
        <div
          ref={panel}
          class="panel"
          id="panel"
          role="tabpanel"
          tabindex={0}
          aria-labelledby={place.view}
          aria-busy={busy || undefined}
        >
          <div class="view" key={`${place.thread} ${place.message}`}>
            {memory ? unreadable || <View /> : <p class="empty muted">{words.opening}</p>}
          </div>
        </div>
        <p class="notice" role="status">
          {notice.text || null}
        </p>
        <Fragment key={dialog}>{dialog}</Fragment>
      </div>
    </InspectorContext>
  );
}

function SearchBox(): VNode {
  const { words, place, go } = useInspector();
  const [box, timer] = [useRef<HTMLInputElement>(null), useRef<ReturnType<typeof setTimeout>>(undefined)];
  useLayoutEffect(() => {
    if (box.current) box.current.value = place.query ?? "";
    return () => clearTimeout(timer.current);
  }, [place]);
  const search = (event: Event): void => {
    clearTimeout(timer.current);
    if ((event as InputEvent).isComposing) return;
    timer.current = setTimeout(go, SETTLE_MS, { view: "threads", query: box.current?.value });
  };
  const label = { placeholder: words.search, "aria-label": words.search };
  return (
    <label class="search">
      <Icon name="search" />
      <input ref={box} type="search" autocomplete="off" {...label} onInput={search} onCompositionEnd={search} />
    </label>
  );
}

function Tabs(): VNode {
  const { host, words, place, go } = useInspector();
  const onKeyDown = (event: KeyboardEvent): void => {
    const at = VIEWS.indexOf(place.view);
    const to = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: -1 }[
      event.key
    ];
    const view = to !== undefined && VIEWS.at(to % VIEWS.length);
    if (!view) return;
    event.preventDefault();
    go({ view });
    host.shadowRoot?.getElementById(view)?.focus();
  };
  const tabs = VIEWS.map((view) => {
    const state = { "aria-selected": view === place.view, tabindex: view === place.view ? 0 : -1 };
    return (
      <button type="button" role="tab" id={view} aria-controls="panel" {...state} onClick={() => go({ view })}>
        <Icon name={view} />
        <span>{words.views[view]}</span>
      </button>
    );
  });
  return (
    <div class="tabs" role="tablist" aria-label={words.memory} onKeyDown={onKeyDown}>
      {tabs}
    </div>
  );
}
