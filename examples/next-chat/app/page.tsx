"use client";
import { useChat } from "@ai-sdk/react";
import { getToolName, isToolUIPart, type UIMessage } from "ai";
import { type ReactNode, type SyntheticEvent, useRef, useState } from "react";
import { transport } from "./transport";

export default function Page(): ReactNode {
  // A new key gives `useChat` a new id, and so Kedge a new thread.
  const [chat, setChat] = useState(0);
  return (
    <>
      <header>
        <h1>Chat with memory</h1>
        <button onClick={() => setChat(chat + 1)}>New chat</button>
      </header>
      <Chat key={chat} />
    </>
  );
}

function Chat(): ReactNode {
  const { messages, status, error, sendMessage, regenerate, stop } = useChat({ transport });
  const [text, setText] = useState("");
  const [editing, setEditing] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const isBusy = status === "submitted" || status === "streaming";

  function draft(words: string, replaces?: string): void {
    setText(words);
    setEditing(replaces);
    input.current?.focus();
  }

  function answerAgain(messageId: string): void {
    // The message that is being edited may be among those that this drops.
    setEditing(undefined);
    void regenerate({ messageId });
  }

  function send(event: SyntheticEvent): void {
    event.preventDefault();
    if (isBusy || !text.trim()) return;
    void sendMessage({ text, messageId: editing });
    draft("");
  }

  return (
    <main>
      <div role="log" aria-label="Messages" aria-busy={isBusy} tabIndex={0}>
        <div>
          {messages.length === 0 && (
            <p className="hint">
              Tell me something about yourself, then ask about it in a new chat. The memory is kept in this browser.
            </p>
          )}
          {messages.map((message) => (
            <article key={message.id} className={message.role}>
              <Parts message={message} />
              {message.role === "user" ? (
                <button disabled={isBusy} onClick={() => draft(textOf(message), message.id)}>
                  Edit
                </button>
              ) : (
                <button disabled={isBusy} onClick={() => answerAgain(message.id)}>
                  Regenerate
                </button>
              )}
            </article>
          ))}
          {error && (
            <p role="alert">
              {error.message} <button onClick={() => regenerate()}>Try again</button>
            </p>
          )}
        </div>
      </div>
      <form onSubmit={send}>
        <input
          ref={input}
          aria-label="Message"
          placeholder="Write a message"
          autoFocus
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        {editing && (
          <button type="button" onClick={() => draft("")}>
            Cancel
          </button>
        )}
        {isBusy ? (
          <button key="stop" type="button" onClick={stop}>
            Stop
          </button>
        ) : (
          <button type="submit">{editing ? "Save" : "Send"}</button>
        )}
      </form>
    </main>
  );
}

function Parts({ message }: { message: UIMessage }): ReactNode {
  return message.parts.map((part, at) => {
    if (part.type === "text") return <p key={at}>{part.text}</p>;
    return isToolUIPart(part) && <small key={at}>Tool: {getToolName(part)}</small>;
  });
}

function textOf({ parts }: UIMessage): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}
