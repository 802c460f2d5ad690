// Opens the vault and starts the page. With no passphrase, the vault's key is one that the browser keeps.
import { openMemory } from "kedge";
import "kedge/inspector";
import { render } from "preact";
import { App } from "./App.js";
import { messageOf } from "./models.js";

try {
  render(<App memory={await openMemory({ name: "example-chat" })} />, document.body);
} catch (error) {
  render(
    <p class="problem" role="alert">
      {messageOf(error)}
    </p>,
    document.body,
  );
}
