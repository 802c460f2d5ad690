// <kedge-inspector> in Preact. The element needs only its `memory` property.
import type { Memory } from "kedge";
import type { KedgeInspector } from "kedge/inspector";
import { h, type JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSettings } from "./settings.js";

/** A message for the inspector to open at. */
export interface Focus {
  thread: string;
  message: string;
}

interface Props {
  memory: Memory;
  name: string;
  focus?: Focus;
  onClear?: () => void;
}

export function Inspector({ memory, name, focus, onClear }: Props): JSX.Element {
  const { language, theme } = useSettings();
  const element = useRef<KedgeInspector>(null);
  useLayoutEffect(() => focus && element.current?.showThread(focus.thread, focus.message), [focus]);
  return h("kedge-inspector", { ref: element, memory, name, theme, lang: language, "onkedge-clear": onClear });
}
