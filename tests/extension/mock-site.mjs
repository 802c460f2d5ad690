// Runs in the page: a chat site with the real editor and the known markup of the site whose address it is at. Like a
// real one it shows "Loading…", names a chat late, mounts only a chat's end, renders Markdown after a reload and
// ignores Enter during an answer. `window.sent` has each message as the site received it.
import { marked } from "marked";
import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import Quill from "quill";
import { createElement, useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

function proseMirror(place, attributes, send) {
  const fresh = () =>
    EditorState.create({ schema, plugins: [keymap({ Enter: () => (send(), true), "Shift-Enter": baseKeymap.Enter })] });
  const view = new EditorView(place, { state: fresh(), attributes });
  return {
    text: () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n", "\n"),
    clear: () => view.updateState(fresh()),
  };
}

function quill(place, send) {
  const box = place.appendChild(document.createElement("rich-textarea")).appendChild(document.createElement("div"));
  const editor = new Quill(box, {
    modules: { keyboard: { bindings: { send: { key: "Enter", handler: () => void send() } } } },
  });
  return { text: () => editor.getText().trimEnd(), clear: () => editor.setText("") };
}

function reactBox(place, tag, id, send, sends = (event) => !event.shiftKey) {
  const editor = {};
  function Box() {
    const [value, setValue] = useState("");
    Object.assign(editor, { text: () => value, clear: () => setValue("") });
    const onKeyDown = (event) =>
      event.key === "Enter" && sends(event) && !event.nativeEvent.isComposing && (event.preventDefault(), send());
    return createElement(tag, { id, value, onKeyDown, onChange: (event) => setValue(event.target.value) });
  }
  flushSync(() => createRoot(place).render(createElement(Box)));
  return editor;
}

const OWN = {
  address: (id) => `/talk/${id}`,
  editor: (place, send) => reactBox(place, "textarea", "say", send),
  button: '<button type="button">➤</button>',
  user: '<div class="row from-user"><div class="words" data-text></div></div>',
  assistant: '<div class="row from-bot"><div class="words" data-text></div></div>',
};

const SITES = {
  "claude.ai": {
    address: (id) => `/chat/${id}`,
    editor: (place, send) => proseMirror(place, { "data-testid": "chat-input" }, send),
    button: '<button type="button" aria-label="Send message">Send</button>',
    user: '<div data-testid="user-message" data-text></div>',
    assistant: '<div class="font-claude-response"><div data-text></div><button>Copy</button></div>',
    busy: '<div data-is-streaming="true"></div>',
  },
  "chatgpt.com": {
    address: (id) => `/c/${id}`,
    firstAddress: () => `/c/local-chatgpt%3A${crypto.randomUUID()}`,
    editor(place, send) {
      place.insertAdjacentHTML(
        "beforeend",
        '<div hidden><div id="prompt-textarea" contenteditable="true"></div></div>',
      );
      return proseMirror(place, { id: "prompt-textarea" }, send);
    },
    button: '<button type="button" data-testid="send-button">Send</button>',
    user: '<div data-message-author-role="user"><h5 class="sr-only">You said:</h5><div data-text></div></div>',
    assistant: '<div data-message-author-role="assistant" data-text></div>',
    busy: '<div data-talvt-turn-state="in_progress"></div>',
  },
  "gemini.google.com": {
    address: (id) => `/app/${id}`,
    editor: quill,
    button: '<button type="button" class="send-button">Send</button>',
    user: "<user-query data-text></user-query>",
    assistant: "<model-response data-text></model-response>",
    busy: '<button class="send-button stop">Stop</button>',
  },
  "chat.deepseek.com": {
    address: (id) => `/a/chat/s/${id}`,
    editor: (place, send) => reactBox(place, "textarea", "chat-input", send),
    button: '<div><input type="file" hidden><div role="button">Send</div></div>',
    user: '<div class="ds-message" data-text></div>',
    assistant: '<div class="ds-message"><div class="ds-markdown" data-text></div></div>',
  },
  "query.example": { ...OWN, address: (id) => `/?conversation=${id}` },
  "onload.example": { ...OWN, namesOnLoad: true },
  // Its address stays as it is, and a tab remembers its chat.
  "fixed.example": { ...OWN, address: undefined },
  "lines.example": { ...OWN, editor: (place, send) => reactBox(place, "textarea", "say", send, (key) => key.ctrlKey) },
  // The browser submits the form, which it does only for a real key.
  "input.example": {
    ...OWN,
    editor: (place, send) => reactBox(place, "input", "say", send, () => false),
    button: "<button>➤</button>",
  },
};

const site = location.search.includes("redesign") ? { ...OWN, editor: quill } : (SITES[location.hostname] ?? OWN);
document.body.innerHTML = `<div id="log"></div><form><div id="editor"></div><div id="send">${site.button}</div></form>`;
const log = document.querySelector("#log");
/** Milliseconds for each word of an answer and for "Loading…", and how many messages a loaded chat mounts. */
const pace = { word: 40, loading: 150, mounted: 4 };
/** The chat on the page. Its messages before `mountedFrom` are not, and those before `renderedTo` are Markdown. */
let chat;

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const save = ({ id, messages }) =>
  fetch(`/api/${id}`, { method: "PUT", body: JSON.stringify(messages), keepalive: true });

function draw() {
  const mounted = chat.messages.slice(chat.mountedFrom);
  log.innerHTML = mounted.map(({ role }) => site[role]).join("") + ((chat.isBusy && site.busy) || "");
  log.querySelectorAll("[data-text]").forEach((element, at) => {
    if (chat.mountedFrom + at < chat.renderedTo) element.innerHTML = marked.parse(mounted[at].content);
    else element.textContent = mounted[at].content;
  });
}

function name() {
  if (site.address) history.replaceState(null, "", site.address(chat.id));
  else sessionStorage.chat = chat.id;
  chat.isNamed = true;
}

/** An answer quotes its message's last word in capitals, so a test can tell whose answer it is. */
async function answer(text) {
  const [own, message] = [chat, { role: "assistant", content: "" }];
  const quoted = own.messages
    .at(-1)
    .content.split("[Kedge")[0]
    .match(/[A-Z]{4,}\d*/g)
    ?.at(-1);
  text ??= `Understood, reply ${own.messages.length}.${quoted ? ` ${quoted}` : ""}`;
  own.isBusy = true;
  void save(own);
  if (own.messages.length === 1) {
    log.textContent = "Loading…";
    await wait(pace.loading);
  }
  own.messages.push(message);
  for (const word of text.split(/(?= )/)) {
    if (own === chat) draw();
    await wait(pace.word);
    message.content += word;
  }
  await save(own);
  own.isBusy = false;
  if (own !== chat) return;
  if (!own.isNamed) name();
  draw();
}

function send() {
  const content = editor.text();
  if (!content.trim() || !window.isIdle()) return;
  window.sent.push(content);
  chat.messages.push({ role: "user", content });
  editor.clear();
  if (!chat.isNamed && site.firstAddress) history.replaceState(null, "", site.firstAddress());
  void answer();
}

/** Opens a saved chat, or a new one. */
async function load(id) {
  chat = undefined;
  log.textContent = "Loading…";
  const [messages] = id
    ? await Promise.all([fetch(`/api/${id}`).then((saved) => saved.json()), wait(pace.loading)])
    : [[]];
  const mountedFrom = Math.max(0, messages.length - pace.mounted);
  chat = { id: id ?? crypto.randomUUID().replaceAll("-", ""), messages, mountedFrom, renderedTo: messages.length };
  if (id || site.namesOnLoad) name();
  draw();
}

function openEditor(at) {
  const [box, done] = [document.createElement("textarea"), document.createElement("button")];
  [box.value, box.ariaLabel, done.textContent] = [chat.messages[at].content, "Edit", "Save"];
  done.onclick = () => {
    chat.messages = [...chat.messages.slice(0, at), { role: "user", content: box.value }];
    [chat.renderedTo, chat.mountedFrom] = [0, 0];
    void answer();
  };
  log.querySelectorAll("[data-text]")[at - chat.mountedFrom].replaceWith(box, done);
}

const editor = site.editor(document.querySelector("#editor"), send);
document.querySelector("form").addEventListener("submit", (event) => (event.preventDefault(), send()));
document.querySelector("#send :is([type=button], [role=button])")?.addEventListener("click", send);
const idIn = (address) => /[/=]([0-9a-f]{32})$/.exec(address)?.[1];
Object.assign(window, {
  sent: [],
  pace,
  openEditor,
  chatId: () => chat.id,
  isIdle: () => chat !== undefined && !chat.isBusy,
  regenerate(text) {
    if (chat.messages.at(-1).role === "assistant") chat.messages.pop();
    chat.renderedTo = Math.min(chat.renderedTo, chat.messages.length);
    return answer(text);
  },
  scrollUp: () => ((chat.mountedFrom = 0), draw()),
  // As in a real site, the old chat stays on the page for a moment after the address has changed.
  async go(id, newChat = "/") {
    chat = undefined;
    if (site.address) history.pushState(null, "", id ? site.address(id) : newChat);
    await wait(1000);
    await load(id);
  },
});
void load(site.address ? idIn(location.href) : sessionStorage.chat);
