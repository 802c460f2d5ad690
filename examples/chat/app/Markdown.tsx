// An answer's Markdown as elements. No HTML is made from it, and no image is fetched.
import { lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChild, JSX } from "preact";
import { useMemo } from "preact/hooks";

function all(tokens: Token[]): ComponentChild[] {
  return (tokens as MarkedToken[]).map(one);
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
        <table>
          <thead>
            <tr>
              {token.header.map((cell) => (
                <th>{all(cell.tokens)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {token.rows.map((row) => (
              <tr>
                {row.map((cell) => (
                  <td>{all(cell.tokens)}</td>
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
      return /^https?:/.test(token.href) ? (
        <a href={token.href} target="_blank" rel="noreferrer">
          {all(token.tokens)}
        </a>
      ) : (
        token.raw
      );
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "text":
      return token.tokens ? all(token.tokens) : token.text;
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
        {all(lexer(text, { breaks: true }))}
      </div>
    ),
    [text],
  );
}
