// Chooses who answers. A key typed here goes to the local server, which never gives it back.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Dialog } from "./Dialog.js";
import { SILENCE_SECONDS } from "./exchange.js";
import { problemOf } from "./problems.js";
import { BUDGETS, MODELS, type Provider, type Settings, useSettings, useWords } from "./settings.js";

type Known = Partial<Record<Provider, { hasKey: boolean; url?: string }>>;

async function providers(change?: object): Promise<Known> {
  const response = await fetch("/api/providers", {
    signal: AbortSignal.timeout(SILENCE_SECONDS * 1000),
    ...(change && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(change) }),
  });
  const body: unknown = await response.json();
  if (!response.ok) throw Object.assign(new Error("The server refused"), body, { status: response.status });
  return body as Known;
}

export function ModelDialog({
  onChange,
  onClose,
}: {
  onChange(change: Partial<Settings>): void;
  onClose(): void;
}): JSX.Element {
  const [settings, words] = [useSettings(), useWords()];
  const [provider, setProvider] = useState(settings.provider);
  const [budget, setBudget] = useState(settings.budget);
  const [known, setKnown] = useState<Known>({});
  const [problem, setProblem] = useState<string>();
  useEffect(() => void providers().then(setKnown, (error: unknown) => setProblem(problemOf(words, error))), []);

  async function save(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const given = (name: string): string => String(form.get(name) ?? "").trim();
    try {
      if (provider !== "builtIn") await providers({ provider, key: given("key"), url: given("url") });
      onChange({ provider, budget, model: given("model") || MODELS[provider] });
      onClose();
    } catch (error) {
      setProblem(problemOf(words, error));
    }
  }

  const { hasKey, url } = known[provider] ?? {};
  return (
    <Dialog title={words.model} onClose={onClose}>
      <form onSubmit={(event) => void save(event)}>
        <div class="choices" role="radiogroup" aria-label={words.provider}>
          {(Object.keys(MODELS) as Provider[]).map((name) => (
            <label class="check">
              <input type="radio" name="provider" checked={name === provider} onChange={() => setProvider(name)} />
              {words.providers[name]}
            </label>
          ))}
        </div>
        {provider === "builtIn" ? (
          <p class="note">{words.builtInNote}</p>
        ) : (
          <div class="fields" key={provider}>
            {provider === "compatible" && (
              <label class="field">
                <span>{words.baseUrl}</span>
                <input name="url" type="url" required defaultValue={url} placeholder="http://127.0.0.1:11434/v1" />
              </label>
            )}
            <label class="field">
              <span>{words.apiKey}</span>
              <input
                name="key"
                type="password"
                autocomplete="off"
                required={provider !== "compatible" && !hasKey}
                placeholder={hasKey ? words.hasKey : provider === "compatible" ? words.optional : ""}
              />
              <small>{words.keyNote}</small>
            </label>
            <label class="field">
              <span>{words.modelName}</span>
              <input
                name="model"
                required
                autocomplete="off"
                defaultValue={provider === settings.provider ? settings.model : MODELS[provider]}
              />
            </label>
          </div>
        )}
        <label class="field">
          <span>{words.budget}</span>
          <select value={budget} onChange={(event) => setBudget(Number(event.currentTarget.value))}>
            {BUDGETS.map((tokens) => (
              <option value={tokens}>{words.tokens(tokens)}</option>
            ))}
          </select>
          <small>{words.budgetNote}</small>
        </label>
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
        <button class="button primary">{words.save}</button>
      </form>
    </Dialog>
  );
}
