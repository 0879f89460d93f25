// The engine's checks on what a model proposes, against a scripted endpoint over real HTTP.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";
import { listed, open } from "../support/memory.js";
import { listen } from "../support/server.js";

const { readScenarios, SETS } = await tsImport("../../bench/facts/scenarios.ts", import.meta.url);
const { tally } = await tsImport("../../bench/facts/play.ts", import.meta.url);
const { playScripted } = await tsImport("../../bench/facts/scripted.ts", import.meta.url);
const SCENARIOS = SETS.flatMap(readScenarios);
const AT = "2022-03-16T12:00:00Z";

/** A model that proposes `facts` for the first new message, and `decide`s each known fact. */
async function withModel(t, { facts, decide = () => {}, llm, ...options }) {
  const requests = [];
  const server = await listen(async (request, response) => {
    const body = await json(request);
    requests.push(body);
    const { cases } = JSON.parse(body.messages.at(-1).content);
    const decisions = cases?.flatMap(({ n, known }) =>
      known.flatMap((fact) => [decide(fact, known) ?? []].flat().map((decision) => ({ n, ...decision }))),
    );
    const cite = (fact) => ({ sources: [1], ...(typeof fact === "string" ? { text: fact } : fact) });
    const content = JSON.stringify(cases ? { decisions } : { facts: facts.map(cite) });
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  const settings = { baseUrl: server.url, model: "scripted", ...llm };
  const memory = await open(t, { llm: settings, timeZone: "UTC", ...options });
  t.after(server.close);
  return { memory, requests };
}

async function extracted(t, said, facts, llm) {
  const { memory, requests } = await withModel(t, { facts, llm, embedder: false });
  await memory.add(said, { conversation: "chat", at: AT });
  await memory.flush();
  return { memory, requests, items: (await memory.list({ kinds: ["fact"] })).items };
}

test("a model that is always right keeps 97% of its facts and updates, in every language", async () => {
  const outcomes = await playScripted("right", SCENARIOS, { embedder: false });
  for (const language of new Set(SCENARIOS.map((scenario) => scenario.language))) {
    const { kept, applied, lost } = tally(outcomes.filter(({ scenario }) => scenario.language === language));
    for (const [count, total] of [kept, applied]) assert.ok(count >= 0.97 * total, `${language}: ${count} of ${total}`);
    assert.equal(lost[0], 0);
  }
});

for (const model of ["ends-all", "ends-first"]) {
  test(`a model that ${model.replace("-", " ")} loses no bystander, and its facts are kept`, async () => {
    const scenarios = readScenarios("tuning");
    const outcomes = await playScripted(model, scenarios, { embedder: false });
    // The check of numbers comes before any verdict, and the test above bounds what it refuses.
    const dropped = outcomes.filter(({ added, reasons }) => added.length === 0 && !reasons[0]?.startsWith("number"));
    assert.deepEqual([dropped, tally(outcomes).lost[0]], [[], 0]);
  });
}

const [HOME, SISTER, MOVE] = ["User lives in Kiel", "Sister rents a flat", "User now lives in Bremen"];

/** Stores a home and a bystander, and then tells of a move, on which the model gives the verdicts of `decide`. */
async function moving(t, decide, { llm, immutable } = {}) {
  let hasMoved = false;
  const facts = [{ text: HOME, topic: "home" }];
  const model = { facts, llm, decide: (...shown) => (hasMoved ? decide(...shown) : undefined) };
  const { memory, requests } = await withModel(t, model);
  const home = await memory.remember(HOME, { at: "2020-01-01", immutable });
  await memory.remember(SISTER, { at: "2020-01-02" });
  await memory.flush();
  [hasMoved, facts[0]] = [true, { text: MOVE, quote: "I live in Bremen", topic: "home" }];
  await memory.add("I moved, I live in Bremen now.", { at: AT });
  await memory.flush();
  const refusals = (await memory.refused()).map(({ check }) => check);
  return { memory, requests, home, refusals, left: await listed(memory, { kinds: ["fact"] }) };
}

test("a verdict is refused when the model also ends the decoy, and the refusal can be seen", async (t) => {
  const { memory, home, left } = await moving(t, ({ id, text }) =>
    text === SISTER || text.includes("Odile") ? [] : { op: "UPDATE", id },
  );
  assert.deepEqual(left, [HOME, SISTER, MOVE]);
  const [{ text, check, reason, id, other }, ...rest] = await memory.refused();
  assert.deepEqual([text, check, other, rest], [MOVE, "decoy", home.id, []]);
  const { action, reason: inHistory } = (await memory.history(id)).at(-1);
  assert.deepEqual([action, inHistory], ["refuse", reason]);
});

test("a model whose id and copy disagree is believed only about the obvious fact", async (t) => {
  for (const [old, expected, refused] of [
    [HOME, [SISTER, MOVE], []],
    [SISTER, [HOME, SISTER, MOVE], ["unsure"]],
  ]) {
    const { left, refusals } = await moving(t, ({ text }) => (text === old ? { old, op: "DELETE", id: "A" } : []));
    assert.deepEqual([left, refusals], [expected, refused]);
  }
});

test("a model that fails the control case is asked again, about the obvious fact alone", async (t) => {
  const decide = ({ id, text }, [first]) => (text === first.text ? [] : { old: text, op: "UPDATE", id });
  const { left, refusals, requests } = await moving(t, decide);
  assert.deepEqual([left, refusals], [[SISTER, MOVE], []]);
  const [first, second] = requests.slice(-2).map(({ messages }) => JSON.parse(messages.at(-1).content).cases);
  assert.deepEqual([first.length, second.length, second[0].known.slice(1).map(({ text }) => text)], [2, 1, [HOME]]);
});

test("of a model that repeats itself until it is cut off, the last try's beginning is taken", async (t) => {
  const looping = `{"facts":[{"quote":"I keep bees","text":"User keeps bees","sources":[1],"entities":[${'{"name":"bees"},'.repeat(900)}{"na`;
  let calls = 0;
  const memory = await open(t, { embedder: false, llm: () => (calls++, looping) });
  await memory.add("I keep bees");
  await memory.flush();
  assert.deepEqual([await listed(memory, { kinds: ["fact"] }), calls], [["User keeps bees"], 3]);
});

test("light safeguards show no decoy and take every verdict, but not against an immutable fact", async (t) => {
  const options = { llm: { safeguards: "light" }, immutable: true };
  const { left, refusals, requests } = await moving(t, ({ id }) => ({ op: "UPDATE", id }), options);
  assert.deepEqual([left, refusals], [[HOME, MOVE], ["immutable"]]);
  assert.equal(JSON.parse(requests.at(-1).messages.at(-1).content).cases[0].known.length, 2);
});

test("a fact with a new number is no repeat, whatever the model says", async (t) => {
  const facts = [{ text: "User takes 100 mg", quote: "100 mg" }];
  const decide = ({ id, text }) => (text.includes("50") ? { op: "NOOP", id } : []);
  const { memory } = await withModel(t, { facts, decide, embedder: false });
  await memory.remember("User takes 50 mg", { at: "2020-01-01" });
  await memory.add("up to 100 mg", { at: AT });
  await memory.flush();
  assert.deepEqual(await listed(memory, { kinds: ["fact"] }), ["User takes 50 mg", "User takes 100 mg"]);
});

const afterAssistant = (assistant, user) => [
  { role: "assistant", content: assistant },
  { role: "user", content: user },
];

for (const [said, text, quote, kept = quote] of [
  ["got the job!!!", "User was hired", "Got the job.", "got the job"],
  ["they gave me the night shift??", "User works nights", "they gave me the night shift"],
  [afterAssistant("Are you allergic to peanuts?", "yep"), "User is allergic to peanuts", "yep"],
  ["hab jetzt ne bude in bonn", "Der Nutzer wohnt in Bonn", "ne bude in bonn"],
  ["hab drei Katzen", "Der Nutzer hat 3 Katzen", "drei Katzen"],
]) {
  test(`"${text}" is kept on its quote`, async (t) => {
    const { items } = await extracted(t, said, [{ text, quote }]);
    assert.deepEqual([items.length, items[0].text, items[0].quote], [1, text, kept]);
  });
}

test("a fact is refused for a false quote, a changed number or another's words, and each can be seen", async (t) => {
  const said = [
    { role: "assistant", content: "You own a yacht." },
    { speaker: "Ana", content: "Hello all" },
    { speaker: "Ben", content: "I pay 740 a month" },
  ];
  const proposed = {
    quote: { text: "Ben owns a yacht", quote: "You own a yacht" },
    number: { text: "Ben pays 470 a month", quote: "I pay 740 a month" },
    speaker: { text: "Ana pays 740 a month", quote: "I pay 740 a month" },
    length: { text: "Ben pays. ".repeat(200), quote: "I pay" },
  };
  const { memory, items } = await extracted(t, said, Object.values(proposed));
  const refused = await memory.refused();
  assert.deepEqual([items, refused.map(({ check }) => check)], [[], Object.keys(proposed)]);
  assert.equal(refused[0].text, proposed.quote.text);
  await memory.delete(refused[0].sources[0]);
  assert.deepEqual(await memory.refused(), []);
});

for (const [said, borneOut, ...unfounded] of [
  ["My sister lives in Rome.", "User's sister lives in Rome", "User's sister lives in Paris"],
  ["I have two cats.", "User has 2 cats", "User has 3 cats", "User has three cats"],
  ["I teach twenty-five students.", "User teaches 25 students", "User teaches 20 students", "User teaches 5 students"],
  ["I earn 85k a year.", "User earns 85,000 a year", "User earns 58,000 a year"],
  ["我今年三十五岁。", "用户35岁", "用户15岁"],
  ["I paid 1,200 euros in rent.", "User paid 1200 euros in rent", "User paid 120 euros in rent"],
  ["I am not allergic to nuts.", "User is not allergic to nuts", "User is allergic to nuts"],
  ["I can't wait to visit Peru, I love llamas.", "User loves llamas", "User does not love llamas"],
  ["我不吃香菜。", "用户不吃香菜", "用户吃香菜"],
  [afterAssistant("You live in Paris.", "I love Paris."), "User loves Paris", "User lives in Paris"],
  [afterAssistant("Where do you live?", "In Paris."), "User lives in Paris", "User lives in Lyon"],
]) {
  test(`with no quote, "${borneOut}" is kept, and what the message does not bear out is dropped`, async (t) => {
    const { items } = await extracted(t, said, [...unfounded, borneOut]);
    assert.deepEqual(
      items.map((item) => item.text),
      [borneOut],
    );
  });
}

for (const [said, proposed, text, from] of [
  ["Last week I got a puppy.", "User got a puppy last week", "User got a puppy (2022-03-07 – 2022-03-13)", "03-07"],
  ["Yesterday, I got a puppy.", "User got a puppy", "User got a puppy", "03-15"],
  ["I got a puppy yesterday.", "User got a puppy on 2025-01-04", "User got a puppy on (2022-03-15)", "03-15"],
  ["I fly to Oslo tomorrow.", "User flies to Oslo tomorrow", "User flies to Oslo (2022-03-17)", "03-16"],
  ["My birthday is on 1 May.", "User's birthday is on 1 May", "User's birthday is on 1 May", undefined],
  ["I adopted a dog on Monday.", "User adopted a dog on Monday", "User adopted a dog on (2022-03-14)", "03-14"],
  ["On Monday, I bought a van.", "User bought a van", "User bought a van", "03-14"],
  ["I will fly to Oslo on Monday.", "User flies to Oslo on Monday", "User flies to Oslo on (2022-03-21)"],
  ["I've rowed since February.", "User has rowed since February", "User has rowed since February", "02-01"],
  ["This year is mad, I got a cat yesterday.", "User got a cat yesterday", "User got a cat (2022-03-15)", "03-15"],
  ["I have an exam on Monday.", "User has an exam on 2019-01-01", "User has an exam on Monday"],
  ...[
    ["I have a job interview on Monday.", "User has a job interview on Monday"],
    ["I have a job interview on Monday.", "User has a job interview on 2022-03-21"],
    ["I'm excited about my interview on Monday.", "User has an interview on Monday"],
    ["I booked a flight for Monday.", "User booked a flight for Monday"],
    ["I'm flying to Tokyo on January 5.", "User flies to Tokyo on January 5, 2023"],
    ["My lease ends on May 31.", "User's lease ends on May 31"],
    ["I swim every Monday and Friday.", "User swims every Monday and Friday"],
    ["I work Monday to Friday.", "User works Monday to Friday"],
    ["My cat is called Friday.", "User's cat is called Friday"],
    ["My favourite song is Yesterday.", "User's favourite song is Yesterday"],
    ["我周五有个面试。", "用户周五有个面试"],
    ["我周末喜欢爬山。", "用户周末喜欢爬山"],
  ].map(([said, proposed]) => [said, proposed, proposed]),
  ["我昨天买了一辆自行车。", "用户昨天买了一辆自行车", "用户(2022-03-15)买了一辆自行车", "03-15"],
]) {
  test(`the date of "${proposed}" is counted from the day of its message`, async (t) => {
    const [fact] = (await extracted(t, said, [proposed])).items;
    assert.equal(fact.text, text);
    assert.equal(new Date(fact.validFrom).toISOString().slice(0, 10), `2022-${from ?? "03-16"}`);
  });
}

test("entities and triples are kept only where the fact or its sources name them", async (t) => {
  const fact = {
    text: "User's sister Katherine works at Orbix",
    entities: [{ name: "Katherine", aliases: ["Kit", "Cathy", "User"] }, "Orbix", "Globex", 7],
    triples: [
      ["I", "sister", "Katherine"],
      "Katherine | works at | Orbix",
      { subject: "Katherine", relation: "lives in", object: "Paris" },
      ["Katherine"],
    ],
  };
  const { memory } = await extracted(t, "My sister Katherine (Kit) works at Orbix.", [fact]);
  const stored = JSON.stringify([await memory.entities(), await memory.graph()]);
  for (const kept of ["Kit", "User", "sister", "works at", "Orbix"]) assert.ok(stored.includes(`"${kept}"`), kept);
  assert.doesNotMatch(stored, /Cathy|Globex|Paris/);
});

test("the app's instructions reach the model, and only the app's categories are kept", async (t) => {
  const facts = [
    { text: "User has asthma", category: "health" },
    { text: "User keeps bees", category: "hobbies" },
  ];
  const llm = { instructions: "Note every illness.", categories: ["Health"] };
  const { items, requests } = await extracted(t, "I have asthma. I keep bees.", facts, llm);
  assert.match(requests[0].messages[0].content, /"Health"[^]*Note every illness/);
  assert.deepEqual(Object.fromEntries(items.map((item) => [item.text, item.category ?? null])), {
    "User has asthma": "Health",
    "User keeps bees": null,
  });
});
