// The page's settings, which localStorage keeps. An API key is never among them.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Words, WORDS } from "./words.js";

export type Provider = "builtIn" | "anthropic" | "openai" | "compatible";

export interface Settings {
  language: keyof typeof WORDS;
  /** Absent while the page follows the system. */
  theme?: "light" | "dark";
  provider: Provider;
  model: string;
  budget: number;
}

/** The first is far under Kedge's default, so that a chat of a few minutes is cut. */
export const BUDGETS = [1500, 8192, 32_768] as const;
export const MODELS: Record<Provider, string> = {
  builtIn: "built-in",
  anthropic: "claude-sonnet-5-6",
  openai: "gpt-5.5",
  compatible: "",
};

const DEFAULTS: Settings = {
  language: navigator.language.startsWith("zh") ? "zh" : "en",
  provider: "builtIn",
  model: MODELS.builtIn,
  budget: BUDGETS[0],
};

export function loadSettings(): Settings {
  return { ...DEFAULTS, ...(JSON.parse(localStorage.getItem("settings") ?? "{}") as Partial<Settings>) };
}

export function saveSettings(settings: Settings): void {
  localStorage.setItem("settings", JSON.stringify(settings));
}

export const SettingsContext = createContext(DEFAULTS);

export function useSettings(): Settings {
  return useContext(SettingsContext);
}

export function useWords(): Words {
  return WORDS[useSettings().language];
}
