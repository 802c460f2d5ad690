// The Worker is killed, restored, altered and given a new secret, while devices keep their vaults open.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { after, test } from "node:test";
import { localVars, startWorker } from "../../scripts/lib/worker.mjs";
import { device, everything, said, say, syncAll, vaultFiles } from "./support.mjs";

const folder = mkdtempSync(join(tmpdir(), "kedge-faults-"));
const [state, backup] = [join(folder, "state"), join(folder, "backup")];
let vars = { ...localVars(), SESSION_SECONDS: 2 };
let worker = await startWorker({ state, vars });
after(async () => {
  await worker.stop();
  rmSync(folder, { recursive: true });
});

async function restart(meanwhile) {
  await worker.stop("SIGKILL");
  await meanwhile?.();
  worker = await startWorker({ state, vars, port: worker.port });
}

// Each sync is asked for, so that the order of events is the test's.
const open = (t, user, sync) => device(t, worker, user, { sync: { WebSocket: null, ...sync } });

test("killed during a push, the Worker loses nothing and doubles nothing", async (t) => {
  let onPush;
  let rows = 0;
  async function watched(url, init) {
    const push = init.body?.length > 200 && url.endsWith("/log") && onPush;
    if (push) onPush = undefined;
    const response = await (push ? push(fetch(url, init)) : fetch(url, init));
    if (url.endsWith("/log")) rows += Number(response.headers.get("kedge-rows-written"));
    return response;
  }
  const writer = await open(t, "ana", { fetch: watched });
  await say(writer, "a", "before");
  await writer.sync();

  // First as the request goes out, and then when it is stored but not yet acknowledged.
  for (const [text, stored] of [
    ["in flight", false],
    ["unacknowledged", true],
  ]) {
    const restarted = new Promise((resolve) => {
      onPush = async (request) => {
        if (stored) await request;
        else request.catch(() => undefined);
        await restart(() => cpSync(state, backup, { recursive: true }));
        resolve((rows = 0));
        throw new TypeError("the connection was reset");
      };
    });
    await say(writer, "a", text);
    await restarted;
    await writer.sync();
    if (stored) assert.equal(rows, 0, "the retry writes nothing");
  }
  const reader = await open(t, "ana");
  await reader.sync();
  assert.deepEqual(await said(reader, "a"), ["before", "in flight", "unacknowledged"]);
});

test("restored to an earlier state, the Worker is repaired, even by a device that did not write what is missing", async (t) => {
  const [writer, witness] = [await open(t, "ben"), await open(t, "ben")];
  const [secret] = await say(writer, "a", "the quokka secret", "kept");
  await writer.sync();
  await restart(() => {
    rmSync(backup, { recursive: true, force: true });
    cpSync(state, backup, { recursive: true });
  });
  await writer.forget(secret);
  await say(writer, "a", "after the backup");
  await syncAll(writer, witness);
  await writer.close();

  // The secret is rotated at the same time, which open sessions must not notice either.
  vars = { ...vars, SESSION_SECRET: localVars().SESSION_SECRET, SESSION_SECRET_PREVIOUS: vars.SESSION_SECRET };
  await restart(() => {
    rmSync(state, { recursive: true });
    cpSync(backup, state, { recursive: true });
  });
  await witness.sync();
  const late = await open(t, "ben");
  await late.sync();
  assert.deepEqual(await said(late, "a"), ["kept", "after the backup"]);
  assert.doesNotMatch(await everything(late), /quokka/);
});

test("ciphertext altered on the Worker is refused by name, and comes again from the device that has it", async (t) => {
  const before = vaultFiles(worker);
  const writer = await open(t, "cho");
  await say(writer, "a", "the original");
  await writer.sync();
  await restart(() => {
    const database = new DatabaseSync(
      vaultFiles(worker).find((file) => file.endsWith(".sqlite") && !before.includes(file)),
    );
    const { id, bytes } = database.prepare("SELECT id, bytes FROM parts ORDER BY id DESC").get();
    bytes[bytes.length - 40] ^= 1;
    database.prepare("UPDATE parts SET bytes = ? WHERE id = ?").run(bytes, id);
    database.close();
  });
  const reader = await open(t, "cho");
  await assert.rejects(reader.sync(), { code: "damaged" });
  assert.deepEqual(await said(reader, "a"), []);
  await syncAll(writer, reader);
  assert.deepEqual(await said(reader, "a"), ["the original"]);
});
