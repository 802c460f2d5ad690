// Connects to a sync Worker, and asks for the secret that the account needs.
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { useInspector } from "../context.js";
import { type Answers, Dialog } from "../Dialog.js";
import { Checkbox, Field } from "../parts.js";
import { codeOf, UserError } from "../words/index.js";
import { NEW_PASSPHRASE } from "./Backup.js";

/** Whether an error with this code is put right by a passphrase, or by signing in as a new device. */
export const needsSecret = (code = ""): boolean => ["key_required", "wrong_passphrase", "wrong_key"].includes(code);
export const needsNewDevice = (code = ""): boolean => ["revoked", "account_deleted"].includes(code);

export function ConnectDialog(): VNode {
  const { host, memory, words, emit } = useInspector();
  const asNewDevice = useRef(needsNewDevice(memory.account.status.error?.code));
  /** Whether this dialog has started sync, and so must stop it if the user gives up. */
  const started = useRef(false);
  const stop = (): void => void (started.current && memory.account.disconnect());
  async function submit(answers: Answers): Promise<VNode | void> {
    const given = (name: string): string | undefined => answers.text(name).trim() || undefined;
    const options = { url: given("url") ?? "", token: given("token"), deviceName: given("device") };
    async function connect({ signal }: Answers): Promise<void> {
      signal.throwIfAborted();
      started.current = true;
      await memory.account.connect(options);
      signal.throwIfAborted();
      emit("kedge-connect", { url: options.url });
    }
    if (asNewDevice.current) await memory.account.reset();
    try {
      await connect(answers);
    } catch (error) {
      answers.signal.throwIfAborted();
      if (needsSecret(codeOf(error))) return <SecretDialog code={codeOf(error)} then={connect} onCancel={stop} />;
      // A mistyped address must not go on being tried.
      stop();
      asNewDevice.current ||= needsNewDevice(codeOf(error));
      const isInsecure = codeOf(error) === "invalid_argument" && !/^https:/i.test(options.url);
      throw isInsecure ? new UserError(words.badAddress) : error;
    }
  }
  const [url, device] = ["sync-url", "device-name"].map((name) => host.getAttribute(name) ?? "");
  return (
    <Dialog title={words.setUpSync} action={words.connect} onSubmit={submit} onCancel={stop}>
      <Field label={words.workerUrl} name="url" type="url" defaultValue={url} placeholder="https://" />
      <Field label={words.token} hint={words.tokenNote} name="token" type="password" required={false} />
      <Field label={words.deviceName} name="device" defaultValue={device} required={false} maxlength={60} />
    </Dialog>
  );
}

type SecretProps = { code?: string; then(answers: Answers): Promise<void>; onCancel?(): void };

/** Asks for the secret whose lack made sync fail with `code`. */
export function SecretDialog({ code, then, onCancel }: SecretProps): VNode {
  const { memory, words } = useInspector();
  async function submit(answers: Answers): Promise<void> {
    const secret = answers.text("secret");
    if (code === "key_required") await memory.changePassphrase(secret);
    else await memory.account.unlock({ [answers.has("code") ? "recoveryCode" : "passphrase"]: secret });
    await then(answers);
  }
  return code === "key_required" ? (
    <Dialog title={words.choosePassphrase} action={words.save} onSubmit={submit} onCancel={onCancel}>
      <Field label={words.passphrase} hint={words.choosePassphraseNote} name="secret" {...NEW_PASSPHRASE} />
    </Dialog>
  ) : (
    <Dialog title={words.unlock} action={words.unlock} onSubmit={submit} onCancel={onCancel}>
      <Field label={words.accountSecret} name="secret" type="password" autocomplete="current-password" />
      <Checkbox label={words.isRecoveryCode} name="code" />
    </Dialog>
  );
}
