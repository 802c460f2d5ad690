import assert from "node:assert/strict";
import { test } from "node:test";
import { timeRange } from "kedge";

async function range(text, now, timeZone) {
  const found = await timeRange(text, { now: new Date(now), timeZone });
  return found && [found.start.toISOString().slice(0, 16), (found.end - found.start) / 3_600_000];
}

test("yesterday is Berlin's, and 23 or 25 hours long when the clocks changed", async () => {
  const yesterday = (now) => range("What did I say yesterday?", now, "Europe/Berlin");
  assert.deepEqual(await yesterday("2026-03-29T00:30+01:00"), ["2026-03-27T23:00", 24]);
  assert.deepEqual(await yesterday("2026-03-30T00:30+02:00"), ["2026-03-28T23:00", 23]);
  assert.deepEqual(await yesterday("2026-10-25T00:30+02:00"), ["2026-10-23T22:00", 24]);
  assert.deepEqual(await yesterday("2026-10-26T00:30+01:00"), ["2026-10-24T22:00", 25]);
});

test("zones with a skipped midnight or an odd offset have their own days", async () => {
  assert.deepEqual(await range("today", "2026-09-06T15:00Z", "America/Santiago"), ["2026-09-06T04:00", 23]);
  assert.deepEqual(await range("today", "2026-06-17T20:00Z", "Asia/Kathmandu"), ["2026-06-17T18:15", 24]);
  assert.deepEqual(await range("上周三", "2026-06-14T17:00Z", "Asia/Shanghai"), ["2026-06-09T16:00", 24]);
});

test("a time off the calendar is no range and no error", async () => {
  for (const text of ["八十万年前", "a billion years ago", "on 31 February", "", "\ud83d\0"]) {
    assert.equal(await timeRange(text), undefined, text);
  }
});

test("an unknown zone is refused by name", async () => {
  await assert.rejects(timeRange("today", { timeZone: "Mars/Olympus" }), { code: "invalid_argument", message: /Mars/ });
});
