// What an empty thread shows.
import type { JSX } from "preact";
import { Icon } from "./Icon.js";
import { useWords } from "./settings.js";

export function Welcome({ onPlay, onSend }: { onPlay(): void; onSend(text: string): void }): JSX.Element {
  const words = useWords();
  return (
    <div class="welcome">
      <img src="/icon.svg" alt="" width={48} height={48} />
      <h2>{words.headline}</h2>
      <p>{words.lede}</p>
      <button type="button" class="button primary large" onClick={onPlay}>
        <Icon name="play" />
        {words.playSample}
      </button>
      <p class="note">{words.sampleNote}</p>
      <div class="starters">
        {words.starters.map(([label, text]) => (
          <button type="button" onClick={() => onSend(text)}>
            <strong>{label}</strong> {text}
          </button>
        ))}
      </div>
    </div>
  );
}
