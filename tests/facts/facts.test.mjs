import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore } from "kedge";
import { assistant, Chat, memoryFor, textOf, user } from "../support/chat.mjs";
import { added, exported, pairs, tell } from "./support.mjs";

const DAY = 86_400_000;
const kinds = (trace, kind) =>
  trace.added.filter((addition) => addition.kind === kind).map((addition) => addition.text);

test("a new employer is current, and the old one is history, marked so when recalled", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, ["I work at Northwind.", "I've moved to Contoso, that's where I work now."]);
  const [fact, ...others] = await memory.facts();
  assert.deepEqual([fact.value, fact.confidence, others], ["Contoso", 0.85, []]);
  assert.deepEqual(
    (await memory.history(fact.id)).map(({ value, status }) => [value, status]),
    [
      ["Northwind", "replaced"],
      ["Contoso", "active"],
    ],
  );
  const [hit] = await memory.recall("Northwind");
  assert.equal(hit.outdated, true);
  const block = await added(memory, "Where do I work? Is it Northwind?");
  assert.match(block, /"I've moved to Contoso, that's where I work now\."/);
  assert.doesNotMatch(block, /employer: /);
  for (const line of block.split("\n").filter((line) => line.includes("Northwind")))
    assert.match(line, /no longer current/);
});

test("a change of taste leaves one fact, the newer, in the user's words", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, ["I love ramen.", "I can't stand ramen any more."]);
  assert.deepEqual(pairs(await memory.facts()), ["ramen=I can't stand ramen any more."]);
  assert.match(await added(memory, "Where should I go for dinner?"), /"I can't stand ramen any more\."/);
});

test("a relative's home stands beside the user's", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, ["I live in Leeds.", "My sister lives in York."]);
  assert.deepEqual(pairs(await memory.facts()), ["home=Leeds", "sister's home=York"]);
});

test("only the user's own words teach", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, [
    "If I were vegan, what would I eat?",
    "Write a story where I'm a pilot",
    "Translate: my name is Ana",
  ]);
  await tell(memory, "I live in Leeds.", { private: true });
  const chat = new Chat(memory.thread("tools"));
  await chat.ask([
    { type: "document", source: { type: "text", media_type: "text/plain", data: "I live in Oslo." } },
    { type: "text", text: "Look." },
  ]);
  await chat.answer({ text: "I work at Contoso.", calls: [{ id: "a", name: "read", input: {} }] });
  await chat.results([{ id: "a", content: "I'm allergic to nuts." }]);
  assert.deepEqual(await memory.facts({ status: "all" }), []);
});

test("a definition is in force on the same turn and in every thread", async (t) => {
  const memory = await memoryFor(t);
  const { last } = await tell(memory, "以后提到北区仓都指天津武清仓");
  assert.deepEqual(kinds(last.trace, "fact"), ['"北区仓" means 天津武清仓']);
  assert.match(await added(memory, "北区仓还有多少库存？"), /"北区仓" means 天津武清仓/);
});

test("a value is shown and sent as typed", async (t) => {
  const memory = await memoryFor(t);
  const value = `a, "b", $& and <script>alert(1)</script>`;
  await memory.remember("motto", value);
  await memory.remember("limits", { seats: 4 });
  assert.deepEqual(pairs(await memory.facts()), [`motto=${value}`, 'limits={"seats":4}']);
  assert.ok((await added(memory, "Hello")).includes(`motto: ${value}`));
});

test("a fact in the window is not sent twice, and is withdrawn when it stops holding", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, "From now on Heron means the billing rewrite.");
  const chat = new Chat(memory.thread("work"));
  assert.deepEqual(kinds((await chat.turn("When does Heron ship?")).trace, "fact"), [
    '"Heron" means the billing rewrite',
  ]);
  assert.deepEqual(kinds((await chat.turn("And who leads Heron?")).trace, "fact"), []);
  await tell(memory, "From now on Heron means the mobile app.");
  const { trace } = await chat.turn("Is Heron late?");
  assert.deepEqual(kinds(trace, "withdrawal"), ['"Heron" means the billing rewrite']);
  assert.deepEqual(kinds(trace, "fact"), ['"Heron" means the mobile app']);
});

test("a fact is not sent beside the statement that holds it, and a later taste reaches an open chat", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, "I love ramen and sushi.");
  const chat = new Chat(memory.thread("dinner"));
  const first = await chat.turn("Suggest a sushi restaurant.");
  assert.deepEqual([kinds(first.trace, "statement"), kinds(first.trace, "fact")], [["I love ramen and sushi."], []]);
  await tell(memory, "I hate sushi now.");
  assert.match(
    textOf((await chat.turn("Which sushi should I order?")).request.messages.at(-1)),
    /"I hate sushi now\."/,
  );
});

test("editing a message away, or rolling its turn back, withdraws what it taught", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, "I live in Leeds.");
  const chat = await tell(memory, "Hello.");
  await chat.turn("I live in York.");
  chat.history.length = 2;
  const { trace } = await chat.turn("I live in Bath.");
  assert.deepEqual(pairs(await memory.facts({ status: "all" })), ["home=Leeds", "home=Bath"]);
  await memory.rollback(trace.id);
  assert.deepEqual(pairs(await memory.facts()), ["home=Leeds"]);
});

test("bulk history teaches in date order, and everything survives reopening", async (t) => {
  const store = memoryStore();
  const first = await memoryFor(t, { store });
  await first
    .thread("new")
    .add([{ ...user("I live in York."), at: new Date("2026-05-01") }, assistant("I live in the cloud.")]);
  await first.thread("old").add([{ ...user("I live in Leeds."), at: new Date("2020-05-01") }]);
  const facts = await first.facts();
  assert.deepEqual(
    facts.map(({ value, at, thread }) => [value, at, thread]),
    [["York", new Date("2026-05-01"), "new"]],
  );
  await first.close();
  assert.deepEqual(await (await memoryFor(t, { store })).facts(), facts);
});

test("an inferred fact is sent only once it is promoted", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, "I think I'm allergic to cats.");
  await memory.remember("budget", "low", { source: "inferred" });
  const [allergy, budget] = await memory.review();
  assert.deepEqual([allergy.confidence, budget.confidence, await memory.facts()], [0.6, 0.6, []]);
  assert.doesNotMatch(await added(memory, "What is my budget?"), /budget/);
  assert.equal((await memory.promote(budget.id)).confidence, 0.95);
  assert.equal((await memory.dismiss(allergy.id)).status, "dismissed");
  assert.deepEqual(await memory.review(), []);
  assert.match(await added(memory, "What is my budget?"), /budget: low/);
});

test("talk replaces what the app set, until that is locked", async (t) => {
  const memory = await memoryFor(t);
  await memory.remember("city", "Leeds");
  await tell(memory, "I've moved to York.");
  const [york] = await memory.facts();
  const locked = await memory.editFact(york.id, { locked: true });
  await tell(memory, "I live in Bath now.");
  assert.deepEqual(pairs(await memory.facts()), ["city=York"]);
  await memory.editFact(locked.id, { value: "Hull" });
  assert.deepEqual(
    (await memory.facts()).map(({ value, locked, confidence }) => [value, locked, confidence]),
    [["Hull", true, 0.95]],
  );
});

test("fixed expiry, sliding expiry and signals end facts", async (t) => {
  let now = Date.parse("2027-01-01");
  const memory = await memoryFor(t, { now: () => new Date(now) });
  await memory.remember("offer", "10%", { expires: new Date(now + DAY) });
  await memory.remember("cart", "3 items", { sliding: 2 * DAY });
  await memory.remember("order", "packing", { invalidatedBy: "shipment_confirmed" });
  now += 1.5 * DAY;
  await tell(memory, "What is in my cart?");
  now += 1.5 * DAY;
  await memory.signal("something_else");
  assert.deepEqual(pairs(await memory.facts()), ["cart=3 items", "order=packing"]);
  await memory.signal("shipment_confirmed");
  now += DAY;
  assert.deepEqual(
    (await memory.facts({ status: "all" })).map((fact) => fact.status),
    ["expired", "expired", "invalidated"],
  );
});

test("a scope gets only its own facts and those shared with it", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, "I live in Leeds and I have asthma.", { scope: "health" });
  await memory.remember("plan", "gold");
  const ask = () => added(memory, "What do you know about me?", { scope: "travel" });
  assert.equal(await ask(), "");
  const [home] = await memory.facts({ scope: "health" });
  assert.deepEqual((await memory.share(home.id, "travel")).sharedWith, ["travel"]);
  assert.match(await ask(), /home: Leeds/);
  assert.doesNotMatch(await ask(), /asthma|gold/);
  await memory.unshare(home.id, "travel");
  assert.equal(await ask(), "");
});

test("the graph leads two hops from each term, through cycles", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, ["From now on Heron means the Kestrel rollout.", "From now on Kestrel means the Heron backend."]);
  await memory.remember("SKU-7", "shelf B4", { source: "stock.csv" });
  await memory.remember("shelf B4", "Returns policy", { relation: "cites" });
  await memory.remember("Returns policy", "30 days", { relation: "defines" });
  const edges = await memory.graph({ from: "Is SKU-7 part of Heron?" });
  assert.deepEqual(edges.map(({ from, relation, to }) => `${from} ${relation} ${to}`).sort(), [
    "Heron defines the Kestrel rollout",
    "Kestrel defines the Heron backend",
    "SKU-7 cites stock.csv",
    "SKU-7 maps_to shelf B4",
    "shelf B4 cites Returns policy",
  ]);
  assert.equal((await memory.graph()).length, 6);
  assert.match(await added(memory, "When does Heron ship?"), /"Kestrel" means the Heron backend/);
});

test("forgetting a fact erases each sentence that said it, and spares the other facts", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, ["I'm allergic to kiwi and I love jazz. It rained.", "Remember, I am allergic to kiwi!"]);
  const chat = await tell(memory, "What should I avoid eating?");
  assert.match(textOf(chat.last.request), /kiwi/);
  await memory.forget((await memory.facts()).find((fact) => fact.key === "allergy").id);
  assert.deepEqual(pairs(await memory.facts({ status: "all" })), ["jazz=likes jazz"]);
  const traces = [
    await exported(memory),
    await memory.themes(),
    await memory.threads(),
    (await chat.turn("And what music?")).request,
  ];
  assert.doesNotMatch(JSON.stringify(traces), /kiwi/);
  assert.match(traces[0], /It rained/);
});

test("forgetting a message takes its facts, even one that was locked since", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, "I love kumquats.");
  const [fact] = await memory.facts();
  await memory.editFact(fact.id, { locked: true });
  await memory.forget(fact.message);
  assert.doesNotMatch(await exported(memory), /kumquat/);
});

test("nothing that is masked becomes a fact, or rides along in one", async (t) => {
  const memory = await memoryFor(t, { redact: "strict" });
  await tell(memory, [
    "My email is ana@example.com.",
    "I hate spam, so write to bo@example.com only.",
    "My member number is 4111 1111 1111 1111.",
  ]);
  const facts = await memory.facts({ status: "all" });
  assert.deepEqual(
    facts.map((fact) => fact.key),
    ["spam"],
  );
  assert.doesNotMatch(facts[0].value, /example\.com/);
});

test("bad input is refused by name", async (t) => {
  const memory = await memoryFor(t);
  const refusals = [
    [() => memory.remember("", "x"), "invalid_argument", /key/],
    [() => memory.remember("a"), "invalid_argument", /value/],
    [() => memory.remember("a", "x".repeat(8001)), "too_large", /8000/],
    [() => memory.remember("a", "x", { expires: "soon" }), "invalid_argument", /expires/],
    [() => memory.remember("a", "x", { sliding: -1 }), "invalid_argument", /sliding/],
    [() => memory.remember("a", "x", { relation: "likes" }), "invalid_argument", /maps_to/],
    [() => memory.facts({ status: "old" }), "invalid_argument", /status/],
    [() => memory.signal(""), "invalid_argument", /event/],
    [() => memory.promote("0".repeat(24)), "not_found", /no fact/],
    [() => memory.share("0".repeat(24)), "invalid_argument", /scope/],
  ];
  for (const [call, code, message] of refusals) await assert.rejects(call, { name: "KedgeError", code, message });
});

test("a game teaches nothing and replaces nothing, in live and in bulk history", async (t) => {
  const memory = await memoryFor(t);
  await tell(memory, "I live in Leeds.");
  const start = "Let's role-play: you run a tavern and I'm a wandering knight.";
  await (await tell(memory, start)).turn("I live in Camelot.");
  await memory.thread("bulk").add([user(start), assistant("Welcome!"), user("I work at Stormkeep.")]);
  assert.deepEqual(pairs(await memory.facts({ status: "all" })), ["home=Leeds"]);
  assert.doesNotMatch(await added(memory, "Where do I live and work?"), /Camelot|Stormkeep/);
});

test("a fact that the user asks to forget is neither listed nor repeated to a chat that had it", async (t) => {
  const memory = await memoryFor(t, { profile: false });
  const telling = await tell(memory, "I work at Northwind.");
  const asking = await tell(memory, "Where do I work?");
  assert.match(textOf(asking.last.request), /Northwind/);
  await telling.turn("Please forget what I said about Northwind.");
  assert.deepEqual(await memory.facts({ status: "all" }), []);
  assert.doesNotMatch(textOf((await asking.turn("And which employer is that?")).request), /Northwind/);
});

test("a sensitive fact stays out of other areas, and an allergy does not", async (t) => {
  const memory = await memoryFor(t, { profile: false });
  await tell(memory, ["I have type 2 diabetes.", "I'm allergic to figs."]);
  const block = await added(memory, "Recommend a restaurant for my birthday dinner.");
  assert.match(block, /figs/);
  assert.doesNotMatch(block, /diabetes/);
  assert.match(await added(memory, "Is this medicine safe with my illness and my blood sugar?"), /diabetes/);
});

test("a fact that later words may have ended is uncertain, and both statements go with their dates", async (t) => {
  let now = Date.parse("2027-01-04T12:00Z");
  const memory = await memoryFor(t, { now: () => new Date(now), timeZone: "UTC", profile: false });
  await tell(memory, "I work at Northwind.");
  now += 30 * DAY;
  await tell(memory, "Friday was my last day at Northwind.");
  assert.deepEqual(await memory.facts(), []);
  const [fact] = await memory.facts({ status: "uncertain" });
  const block = await added(memory, "Which company is my employer?");
  assert.match(block, /2027-01-04.*I work at Northwind\." \(may have changed since\)/);
  assert.match(block, /2027-02-03.*my last day/);
  assert.doesNotMatch(block, /employer: /);
  assert.equal((await memory.promote(fact.id)).status, "active");
});

test("a short answer to the assistant's question teaches its fact", async (t) => {
  const memory = await memoryFor(t);
  const chat = new Chat(memory.thread("booking"));
  await chat.turn("Book me a table.", "Gladly. Any allergies?");
  await chat.turn("Peanuts and figs");
  assert.deepEqual(pairs(await memory.facts()), ["allergy=Peanuts", "allergy=figs"]);
});

test("a fact is sent with its date, and with the day that a relative date meant", async (t) => {
  const memory = await memoryFor(t, { now: () => new Date("2027-01-04T12:00Z"), timeZone: "UTC", profile: false });
  await memory.remember("delivery", "tomorrow");
  assert.match(await added(memory, "When is the delivery?"), /2027-01-04.*delivery: tomorrow \[2027-01-05/);
});
