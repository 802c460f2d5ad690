// The page's frame: the list of threads, the chat or the two devices, and the inspector beside them.
import type { Memory } from "kedge";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Chat } from "./Chat.js";
import { Devices } from "./Devices.js";
import { threadHash, usePanelFocus, useRoute, useStored } from "./hooks.js";
import { Icon } from "./Icon.js";
import { type Focus, Inspector } from "./Inspector.js";
import { ModelDialog } from "./ModelDialog.js";
import { clearReceipts } from "./receipts.js";
import { loadSettings, saveSettings, type Settings, SettingsContext } from "./settings.js";
import { Welcome } from "./Welcome.js";
import { WORDS } from "./words.js";

/** An import can bring thousands. The inspector lists them all. */
const THREADS_LISTED = 100;

export function App({ memory }: { memory: Memory }): JSX.Element {
  const [settings, setSettings] = useState(loadSettings);
  const [showsMenu, setShowsMenu] = useState(false);
  const [showsModel, setShowsModel] = useState(false);
  const [inspecting, setInspecting] = useState<{ focus?: Focus }>();
  const [warning, setWarning] = useState<string>();
  const [closeMenu, closeInspector] = [usePanelFocus(showsMenu), usePanelFocus(Boolean(inspecting))];
  const [route, threads] = [useRoute(), useStored(memory, () => memory.threads())];
  const [words, thread, onDevices] = [WORDS[settings.language], route.get("thread"), route.has("devices")];
  const title = onDevices ? words.twoDevices : threads.find(({ id }) => id === thread)?.title || words.newChat;
  const isDark = settings.theme ? settings.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;

  useLayoutEffect(() => {
    document.documentElement.lang = words.locale;
    document.documentElement.style.colorScheme = settings.theme ?? "";
  }, [settings]);
  useEffect(() => {
    if (!thread && !onDevices) location.replace(threadHash());
  }, [thread, onDevices]);
  useEffect(() => memory.on("error", ({ message }) => setWarning(message)), [memory]);

  function change(changed: Partial<Settings>): void {
    saveSettings({ ...settings, ...changed });
    setSettings({ ...settings, ...changed });
  }
  function go(hash: string): void {
    location.hash = hash;
    setShowsMenu(false);
  }

  const showsInspector = inspecting && !onDevices;
  return (
    <SettingsContext.Provider value={settings}>
      <div class={`app${showsMenu ? " with-menu" : ""}${showsInspector ? " with-inspector" : ""}`}>
        <nav class="sidebar" aria-label={words.threads} onKeyDown={(event) => event.key === "Escape" && setShowsMenu(false)}>
          <div class="brand">
            <img src="/icon.svg" alt="" width={28} height={28} />
            Kedge
            <button
              type="button"
              class="tool narrow"
              ref={closeMenu}
              aria-label={words.close}
              onClick={() => setShowsMenu(false)}
            >
              <Icon name="close" />
            </button>
          </div>
          <button type="button" class="button" onClick={() => go(threadHash())}>
            <Icon name="add" />
            {words.newChat}
          </button>
          <ul class="threads">
            {threads.slice(0, THREADS_LISTED).map(({ id, title, messageCount }) => (
              <li key={id}>
                <a
                  class="item"
                  href={threadHash(id)}
                  aria-current={id === thread ? "page" : undefined}
                  onClick={() => setShowsMenu(false)}
                >
                  <span>
                    <span dir="auto">{title || id}</span> <small>{words.messageCount(messageCount)}</small>
                  </span>
                </a>
              </li>
            ))}
          </ul>
          <a class="item" href="#devices" aria-current={onDevices ? "page" : undefined} onClick={() => setShowsMenu(false)}>
            <Icon name="sync" />
            {words.twoDevices}
          </a>
          <button type="button" class="item" onClick={() => setShowsModel(true)}>
            <Icon name="model" />
            <span>
              <span>{words.model}</span>{" "}
              <small>{settings.provider === "builtIn" ? words.providers.builtIn : settings.model}</small>
            </span>
          </button>
          <div class="preferences">
            <button type="button" class="item" onClick={() => change({ theme: isDark ? "light" : "dark" })}>
              <Icon name={isDark ? "light" : "dark"} />
              {isDark ? words.light : words.dark}
            </button>
            <button
              type="button"
              class="item"
              lang={settings.language === "en" ? "zh-Hans" : "en"}
              onClick={() => change({ language: settings.language === "en" ? "zh" : "en" })}
            >
              {settings.language === "en" ? "中文" : "English"}
            </button>
          </div>
        </nav>
        {showsMenu && <div class="shade" onClick={() => setShowsMenu(false)} />}

        <main>
          <div class="top">
            <button
              type="button"
              class="tool narrow"
              aria-label={words.threads}
              aria-expanded={showsMenu}
              onClick={() => setShowsMenu(!showsMenu)}
            >
              <Icon name="menu" />
            </button>
            <h1 dir="auto">{title}</h1>
            {!onDevices && (
              <button
                type="button"
                class="button"
                aria-pressed={Boolean(inspecting)}
                onClick={() => setInspecting(inspecting ? undefined : {})}
              >
                <Icon name="memory" />
                {words.memory}
              </button>
            )}
          </div>
          {warning && (
            <p class="banner" role="alert">
              {warning}{" "}
              <button type="button" class="link" onClick={() => setWarning(undefined)}>
                {words.close}
              </button>
            </p>
          )}
          {onDevices && <Devices />}
          {thread && !onDevices && (
            <Chat
              key={thread}
              memory={memory}
              thread={thread}
              welcome={(conversation) => <Welcome {...conversation} />}
              onExplain={(message) => setInspecting({ focus: { thread, message } })}
            />
          )}
        </main>

        {showsInspector && (
          <aside aria-label={words.memory}>
            <div class="top">
              <h2>{words.memory}</h2>
              <button
                type="button"
                class="tool"
                ref={closeInspector}
                aria-label={words.close}
                onClick={() => setInspecting(undefined)}
              >
                <Icon name="close" />
              </button>
            </div>
            <Inspector memory={memory} name="example-chat" focus={inspecting.focus} onClear={clearReceipts} />
          </aside>
        )}
        {showsModel && <ModelDialog onChange={change} onClose={() => setShowsModel(false)} />}
      </div>
    </SettingsContext.Provider>
  );
}
