// Runs in the page: a chat site with the real editor and the known markup of the site whose address it is at.
// `window.sent` has each message as the site received it. Chats are kept in the site's own localStorage.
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

function reactTextarea(place, id, send) {
  const editor = {};
  function Box() {
    const [value, setValue] = useState("");
    Object.assign(editor, { text: () => value, clear: () => setValue("") });
    const onKeyDown = (event) =>
      event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && (event.preventDefault(), send());
    return createElement("textarea", { id, value, onKeyDown, onChange: (event) => setValue(event.target.value) });
  }
  flushSync(() => createRoot(place).render(createElement(Box)));
  return editor;
}

const SITES = {
  "claude.ai": {
    path: "/chat/",
    editor: (place, send) => proseMirror(place, { "data-testid": "chat-input" }, send),
    button: '<button type="button" aria-label="Send message">Send</button>',
    user: '<div data-testid="user-message" data-text></div>',
    assistant: '<div class="font-claude-response"><p data-text></p><button>Copy</button></div>',
  },
  "chatgpt.com": {
    path: "/c/",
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
  },
  "gemini.google.com": {
    path: "/app/",
    editor: quill,
    button: '<button type="button" class="send-button">Send</button>',
    user: "<user-query data-text></user-query>",
    assistant: "<model-response data-text></model-response>",
  },
  "chat.deepseek.com": {
    path: "/a/chat/s/",
    editor: (place, send) => reactTextarea(place, "chat-input", send),
    button: '<div><input type="file" hidden><div role="button">Send</div></div>',
    user: '<div class="ds-message" data-text></div>',
    assistant: '<div class="ds-message"><div class="ds-markdown" data-text></div></div>',
  },
  other: {
    path: "/talk/",
    editor: (place, send) => reactTextarea(place, "say", send),
    button: '<button type="button" id="go-send">Send</button>',
    user: '<div class="row from-user"><p class="words" data-text></p></div>',
    assistant: '<div class="row from-bot"><p class="words" data-text></p></div>',
  },
};

const site = location.search.includes("redesign")
  ? { ...SITES.other, editor: (place, send) => quill(place, send) }
  : (SITES[location.hostname] ?? SITES.other);
document.body.innerHTML = `<div id="log"></div><form><div id="editor"></div><div id="send">${site.button}</div></form>`;
let messages = [];

function draw() {
  const log = document.querySelector("#log");
  log.innerHTML = messages.map(({ role }) => site[role]).join("");
  log.querySelectorAll("[data-text]").forEach((element, at) => (element.textContent = messages[at].content));
  if (location.pathname.startsWith(site.path)) localStorage[location.pathname] = JSON.stringify(messages);
}

async function answer(text = `Understood, reply ${messages.length}.`) {
  const message = { role: "assistant", content: "" };
  messages.push(message);
  for (const word of text.split(/(?= )/)) {
    await new Promise((resolve) => setTimeout(resolve, 40));
    message.content += word;
    draw();
  }
  if (!location.pathname.startsWith(site.path))
    history.replaceState(null, "", site.path + crypto.randomUUID().replaceAll("-", ""));
  draw();
}

function send() {
  const content = editor.text();
  if (!content.trim()) return;
  window.sent.push(content);
  messages.push({ role: "user", content });
  editor.clear();
  draw();
  void answer();
}

const editor = site.editor(document.querySelector("#editor"), send);
document.querySelector("#send").addEventListener("click", send);
const load = () => ((messages = JSON.parse(localStorage[location.pathname] ?? "[]")), draw());
Object.assign(window, {
  sent: [],
  regenerate: (text) => (messages.pop(), answer(text)),
  edit: (at, content) => ((messages = [...messages.slice(0, at), { role: "user", content }]), answer()),
  // As in a real site, the old chat stays on the page for a moment after the address has changed.
  go: (path) => (history.pushState(null, "", path), new Promise((resolve) => setTimeout(() => resolve(load()), 1200))),
});
load();
