// Opens the vaults and starts the page. With no passphrase, a vault's key is one that the browser keeps.
import "kedge/inspector";
import { render } from "preact";
import { App } from "./App.js";
import { problemOf } from "./problems.js";
import { loadSettings } from "./settings.js";
import { Vault } from "./vaults.js";
import { WORDS } from "./words.js";

try {
  // The sample is invented, so it has a vault of its own.
  const [own, samples] = await Promise.all([Vault.open("example-chat"), Vault.open("example-sample")]);
  render(<App own={own} samples={samples} />, document.body);
} catch (error) {
  render(
    <p class="problem" role="alert">
      {problemOf(WORDS[loadSettings().language], error)}
    </p>,
    document.body,
  );
}
