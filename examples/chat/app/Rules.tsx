// The rules that hold in a thread, and the form that pins another.
import type { Memory, Rule } from "kedge";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "./Dialog.js";
import { useStored } from "./hooks.js";
import { Icon } from "./Icon.js";
import { messageOf } from "./models.js";
import { useWords } from "./settings.js";

export function Rules({ memory, thread }: { memory: Memory; thread: string }): JSX.Element {
  const words = useWords();
  const rules = useStored(memory, () => memory.rules()).filter((rule) => (rule.thread ?? thread) === thread);
  const [pinning, setPinning] = useState(false);
  const [note, setNote] = useState<string>();

  async function pin(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    try {
      const { warning } = await (form.has("everywhere") ? memory : memory.thread(thread)).pin(String(form.get("rule")).trim());
      setNote(warning && words.vague(warning));
    } catch (error) {
      setNote(messageOf(error));
    }
    setPinning(false);
  }

  /** Forgetting a rule that was said in chat would also erase that sentence, so only pinned ones come off here. */
  function unpin({ id }: Rule): void {
    memory.forget(id).then(
      () => setNote(undefined),
      (error: unknown) => setNote(messageOf(error)),
    );
  }

  return (
    <div class="pinned" role="group" aria-label={words.rules}>
      {rules.map((rule) => (
        <span class="chip" key={rule.id}>
          <Icon name="pin" />
          <span title={rule.text} dir="auto">
            {rule.text}
          </span>
          {!rule.source && (
            <button type="button" aria-label={`${words.unpin}: ${rule.text}`} onClick={() => unpin(rule)}>
              <Icon name="close" />
            </button>
          )}
        </span>
      ))}
      <button type="button" class="chip add" onClick={() => setPinning(true)}>
        <Icon name="add" />
        {words.pinRule}
      </button>
      <p class="note" role="status">
        {note}
      </p>
      {pinning && (
        <Dialog title={words.pinRule} onClose={() => setPinning(false)}>
          <form onSubmit={(event) => void pin(event)}>
            <label class="field">
              <span>{words.rule}</span>
              <input name="rule" required maxLength={2000} autocomplete="off" placeholder={words.ruleExample} />
              <small>{words.ruleNote}</small>
            </label>
            <label class="check">
              <input type="checkbox" name="everywhere" />
              {words.everywhere}
            </label>
            <button class="button primary">{words.pin}</button>
          </form>
        </Dialog>
      )}
    </div>
  );
}
