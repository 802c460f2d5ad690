// An answer's Markdown as elements. No HTML is made from it, and no image is fetched.
import { Lexer, lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChild, JSX } from "preact";
import { useMemo } from "preact/hooks";

function all(tokens: Token[]): ComponentChild[] {
  return (tokens as MarkedToken[]).map(one);
}

/** Markdown leaves entities such as `&amp;` to the HTML that it usually becomes. */
function decoded(text: string): string {
  const character = (entity: string): string =>
    new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent;
  return text.replace(/&#?\w+;/g, character);
}

function link(href: string, label: ComponentChild): JSX.Element | undefined {
  if (!/^(https?|mailto):/i.test(href)) return undefined;
  return (
    <a href={href} target="_blank" rel="noreferrer">
      {label}
    </a>
  );
}

/** Chinese puts no space after an address, so a bare one ends at the first full-width punctuation. */
function bareLink({ href, text }: Tokens.Link): ComponentChild {
  const rest = text.match(/[\u3000-\u303f\uff01-\uff5e].*/)?.[0] ?? "";
  const trimmed = (whole: string): string => whole.slice(0, whole.length - rest.length);
  return [link(trimmed(href), trimmed(text)) ?? trimmed(text), all(Lexer.lexInline(rest))];
}

function one(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return (
        <p>
          <strong>{all(token.tokens)}</strong>
        </p>
      );
    case "blockquote":
      return <blockquote>{all(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item) => <li>{all(item.tokens)}</li>);
      return token.ordered ? <ol start={token.start || undefined}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return (
        <table tabIndex={0}>
          <thead>
            <tr>
              {token.header.map((cell) => (
                <th class={cell.align ?? undefined}>{all(cell.tokens)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {token.rows.map((row) => (
              <tr>
                {row.map((cell) => (
                  <td class={cell.align ?? undefined}>{all(cell.tokens)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      );
    case "code":
      return (
        <pre tabIndex={0}>
          <code>{token.text}</code>
        </pre>
      );
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{all(token.tokens)}</strong>;
    case "em":
      return <em>{all(token.tokens)}</em>;
    case "del":
      return <del>{all(token.tokens)}</del>;
    case "link":
      return token.raw === token.text ? bareLink(token) : (link(decoded(token.href), all(token.tokens)) ?? token.raw);
    case "image":
      return link(decoded(token.href), token.text || token.href) ?? token.raw;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    // A table's cell has no other way to break a line.
    case "html":
      return /^<br\s*\/?>\s*$/i.test(token.raw) ? <br /> : <span class="raw">{token.raw}</span>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "text":
      return token.tokens ? all(token.tokens) : decoded(token.text);
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

export function Markdown({ text }: { text: string }): JSX.Element {
  // Every turn is rendered again for each piece of a streaming answer.
  return useMemo(
    () => (
      <div class="markdown" dir="auto">
        {all(lexer(text, { gfm: true, breaks: true }))}
      </div>
    ),
    [text],
  );
}
