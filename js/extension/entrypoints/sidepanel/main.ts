// The side panel: the inspector, on the same vault as the background script.
import { openMemory } from "kedge";
import "kedge/inspector";
import { button, make, say } from "../../shared/dom.js";
import { ask, onNotice } from "../../shared/messages.js";
import { settings, siteAt, vaultOptions } from "../../shared/settings.js";

const main = document.querySelector("main") as HTMLElement;
document.documentElement.lang = say("language");

async function chooseSite(thread: string): Promise<void> {
  const current = await settings();
  const sites = current.enabled.flatMap((origin) => siteAt(origin, current) ?? []);
  const choices: HTMLElement[] = sites.map(({ name, origin }) =>
    button(name, () => ask("carry", { thread, origin }).then(() => dialog.close())),
  );
  const form = make(
    "form",
    { method: "dialog" },
    make("p", {}, say(sites.length > 0 ? "continueIn" : "noSites")),
    ...choices,
    make("button", {}, say("cancel")),
  );
  const dialog: HTMLDialogElement = main.appendChild(
    make("dialog", { ariaLabel: say("continueIn"), onclose: () => dialog.remove() }, form),
  );
  dialog.showModal();
}

async function show(): Promise<void> {
  const current = await settings();
  const memory = await openMemory(vaultOptions(current));
  const inspector = document.createElement("kedge-inspector");
  inspector.setAttribute("thread-action", say("continueIn"));
  inspector.setAttribute("sync-url", current.syncUrl);
  inspector.memory = memory;
  const on = <T>(event: string, listener: (detail: T) => unknown): void =>
    inspector.addEventListener(event, (fired) => void listener((fired as CustomEvent<T>).detail));
  on<{ url: string }>("kedge-connect", ({ url }) => ask("syncWith", url));
  on<{ thread: string }>("kedge-thread", ({ thread }) => chooseSite(thread));
  for (const event of ["kedge-disconnect", "kedge-clear"]) on(event, () => ask("syncWith", ""));
  onNotice(({ notice }) => void (notice === "stored" && inspector.refresh()));
  main.append(make("h1", {}, "Kedge"), inspector);
}

show().catch((error: unknown) => main.append(make("p", { className: "warning", role: "alert" }, String(error))));
