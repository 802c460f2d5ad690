// Sync: its state, the way out of each failure, the devices, and pairing.
import type { Device, SyncOptions } from "../../sdk/index.js";
import type { Context } from "../context.js";
import type { Question } from "../dialog.js";
import { type Child, h } from "../dom.js";
import { icon } from "../icons.js";
import {
  button,
  checkbox,
  copyable,
  empty,
  field,
  heading,
  input,
  list,
  meta,
  section,
  stored,
  tag,
} from "../parts.js";
import { codeOf } from "../words/index.js";

export async function sync(context: Context): Promise<Child> {
  const { memory, words } = context;
  const { state, live, syncedAt, error } = memory.account.status;
  const top = heading(words.views.sync, words.syncNote);
  if (state === "off")
    return [
      top,
      empty(
        "sync",
        words.syncStates.off,
        words.syncOffNote,
        button(words.setUpSync, () => askConnect(context), "primary"),
      ),
    ];

  const disconnect = (): void => {
    memory.account.disconnect();
    context.emit("kedge-disconnect", null);
  };
  const status = h(
    "div",
    { class: "card", key: "status" },
    h("p", { class: `state strong ${state}`, role: "status" }, words.syncStates[state]),
    meta(syncedAt && words.lastSynced(words.ago(syncedAt)), live && words.live),
    error && h("p", { class: state === "failed" ? "problem" : "muted" }, words.error(error)),
    h("div", { class: "buttons" }, remedy(context, error?.code), button(words.disconnect, disconnect)),
  );
  return [top, status, state !== "failed" && section(words.devices, await devices(context))];
}

function remedy(context: Context, code: string | undefined): HTMLElement {
  const { memory, words } = context;
  const question = secretFor(context, code);
  if (question) return button(question.title, () => context.ask(question), "primary");
  if (["revoked", "account_deleted", "unauthorized"].includes(code ?? ""))
    return button(words.signInAgain, () => askConnect(context, code !== "unauthorized"), "primary");
  return button(words.syncNow, () => context.act(() => memory.sync(), words.syncStates.synced), "", "sync");
}

/** The dialog that asks for the secret which a failed sync lacks, if that is why it failed. */
function secretFor(
  { memory, words }: Context,
  code: string | undefined,
  then = (): Promise<void> => memory.sync(),
): Question | undefined {
  if (code === "key_required") {
    return {
      title: words.choosePassphrase,
      body: field(
        words.passphrase,
        input("secret", { type: "password", minlength: 8, autocomplete: "new-password" }),
        words.choosePassphraseNote,
      ),
      action: words.save,
      submit: (answers) => memory.changePassphrase(answers.text("secret")).then(then),
    };
  }
  if (code !== "wrong_passphrase" && code !== "wrong_key") return undefined;
  return {
    title: words.unlock,
    body: [
      field(words.accountSecret, input("secret", { type: "password", autocomplete: "current-password" })),
      checkbox("code", words.isRecoveryCode),
    ],
    action: words.unlock,
    submit: (answers) =>
      memory.account
        .unlock({ [answers.has("code") ? "recoveryCode" : "passphrase"]: answers.text("secret") })
        .then(then),
  };
}

function askConnect(context: Context, asNewDevice = false): void {
  const { memory, words } = context;
  const connect = async (options: SyncOptions & { url: string }): Promise<void> => {
    await memory.account.connect(options);
    context.emit("kedge-connect", { url: options.url });
  };
  context.ask({
    title: words.setUpSync,
    body: [
      field(
        words.workerUrl,
        input("url", { type: "url", value: context.attribute("sync-url"), placeholder: "https://" }),
      ),
      field(words.token, input("token", { type: "password", required: false }), words.tokenNote),
      field(
        words.deviceName,
        input("device", { value: context.attribute("device-name"), required: false, maxlength: 60 }),
      ),
    ],
    action: words.connect,
    async submit(answers) {
      const given = (name: string): string | undefined => answers.text(name).trim() || undefined;
      const options = { url: given("url") ?? "", token: given("token"), deviceName: given("device") };
      if (asNewDevice) await memory.account.reset();
      try {
        return await connect(options);
      } catch (error) {
        const question = secretFor(context, codeOf(error), () => connect(options));
        if (question) return question;
        // A mistyped address must not go on being tried.
        memory.account.disconnect();
        if (codeOf(error) === "revoked" || codeOf(error) === "account_deleted") asNewDevice = true;
        throw error;
      }
    },
  });
}

async function devices(context: Context): Promise<Child> {
  const { memory, words } = context;
  if (memory.account.status.state === "offline") return false;
  const pair = async (): Promise<void> => {
    const { code, expiresAt } = await memory.account.pairingCode();
    context.ask({
      title: words.addDevice,
      body: [
        h("p", { class: "muted" }, words.pairingNote(words.time(expiresAt))),
        copyable(context, words.pairingCode, code),
      ],
    });
  };
  try {
    const rows = (await memory.account.devices()).map((device) => deviceRow(context, device));
    return [
      list(rows),
      h(
        "div",
        { class: "buttons" },
        button(words.addDevice, () => context.act(pair), "", "add"),
      ),
    ];
  } catch (error) {
    return h("p", { class: "problem" }, words.error(error));
  }
}

function deviceRow(context: Context, { id, name, seenAt, current }: Device): HTMLElement {
  const { memory, words } = context;
  const shown = name || words.unnamedDevice;
  const revoke = (): void =>
    context.ask({
      title: words.revokeTitle,
      body: [stored(shown, "quote"), h("p", { class: "muted" }, words.revokeNote)],
      action: words.revoke,
      danger: true,
      submit: () => memory.account.revoke(id),
    });
  const tool = current
    ? tag(words.thisDevice, "accent")
    : h(
        "button",
        { type: "button", class: "button", "aria-label": `${words.revoke}: ${shown}`, onclick: revoke },
        words.revoke,
      );
  return h(
    "li",
    { class: "row device", key: id },
    icon("device"),
    h("div", { class: "content" }, stored(shown, "strong"), meta(words.seen(words.ago(seenAt)))),
    tool,
  );
}
