// Turns of a real chat, with no LLM. Each case is buried among the filler and the other cases.
// These are examples. `npm run eval -- lives` gives the rates.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openMemory } from "purrsist";
import { addFiller } from "../support/filler.js";
import { found, open, realModel, texts } from "../support/memory.js";

const now = "2026-06-20T12:00:00Z";
const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });

const HOMES = ["we live in a flat in Tampere", "boxes everywhere!! first night in Turku"];
const PASSWORDS = ["wifi password is otter42", "argh no its otter24"];
const ORMS = [
  "Decision: use Prisma as the ORM.",
  "We dropped Prisma because of cold starts; queries now go through Drizzle.",
];
const INSTRUCTION = "pls give prices in euros and skip the pep talk";
const ALLERGY = "I'm allergic to shellfish.";
const LOUD = "Never send me to the Copper Pot again, it was far too loud.";
const ESPRESSO = "Espresso after four keeps me awake";
const BLACK = "I like my coffee black.";
const HESITANT =
  "Hmm, well, I had to think about that one for quite a while, and it is not ideal, but on balance I suppose so, yes, let us go with that.";
const CABIN = "We booked a cabin near Lake Bled.";
const PRICE = "Picked up the Brompton today, 1,150 in the end.";
const MAY = ["I signed up for a pottery course.", "My cousin Ilse got engaged!", "The boiler was replaced today."];
const LAUNCH = "The site launch is postponed.";

const CONVERSATIONS = [
  ["2025-02-01", HOMES[0]],
  ["2025-10-12", HOMES[1]],
  ["2025-03-03", user(PASSWORDS[0]), assistant("Noted."), user(PASSWORDS[1])],
  ["2025-04-04", ORMS[0]],
  ["2025-09-09", ORMS[1]],
  ["2025-01-20", INSTRUCTION],
  ["2025-01-25", ALLERGY],
  ["2025-05-05", LOUD],
  ["2025-06-06", ESPRESSO],
  ...Array.from({ length: 15 }, (_, n) => [`2025-07-${10 + n}`, BLACK]),
  ["2025-08-08", assistant("Tell me whether the marquee should go on the north lawn."), user(HESITANT)],
  ["2025-08-20", CABIN],
  ["2025-11-11", PRICE],
  ["2025-11-20", user("My landlord says the deposit comes back in June."), user("Anyway, I want pizza tonight")],
  ...MAY.map((text, n) => [`2026-05-${10 + n * 8}`, text]),
  ["2026-06-19", LAUNCH],
];

let memory;

before(async () => {
  memory = await openMemory({ storage: "memory", embedder: realModel, timeZone: "UTC" });
  await addFiller(memory);
  for (const [n, [day, ...said]] of CONVERSATIONS.entries()) {
    await memory.add(said, { conversation: `case-${n}`, at: `${day}T10:00:00Z` });
  }
  await memory.idle();
});

after(() => memory.close());

const first = async (query) => (await found(memory, query, { now }))[0];
const context = async (query, options) => (await memory.context(query, { now, ...options })).text;

async function assertHolds(query, parts, options) {
  const text = await context(query, options);
  for (const part of parts) assert.ok(text.includes(part), `${part} is not in:\n${text}`);
  assert.doesNotMatch(text, /^Nothing /m);
  return text;
}

for (const [question, [earlier, later]] of [
  ["where do i live?", HOMES],
  ["what's the wifi password", PASSWORDS],
  ["which ORM do we use?", ORMS],
]) {
  test(`the present ranks first, and the past is marked: ${question}`, async () => {
    assert.equal(await first(question), later);
    await assertHolds(question, [`(earlier; may have changed since): ${earlier}`, later]);
  });

  test(`at no budget is the earlier shown without the later: ${question}`, async () => {
    for (let tokens = 30; tokens < 200; tokens += 7) {
      const text = await context(question, { tokens });
      assert.ok(!text.includes(earlier) || text.includes(later), text);
    }
  });
}

test("a question about the past gets the earlier statement", async () => {
  assert.equal(await first("which ORM did we use at first?"), ORMS[0]);
});

test("an instruction and a need are in every context, once", async () => {
  for (const turn of ["how much is a decent tent?", "ok great", "what am I allergic to?", "prices in euros?"]) {
    const text = await context(turn);
    for (const part of [INSTRUCTION, ALLERGY]) assert.equal(text.split(part).length, 2, text);
  }
  assert.ok(!(await context("how much is a decent tent?", { standing: false })).includes("standing requests"));
});

test("a request brings a dislike that shares no word with it", async () => {
  await assertHolds("Can you recommend a restaurant for tonight?", [LOUD]);
});

test("a question about me gets the profile", async () => {
  await assertHolds("what do you know about me?", [ALLERGY, BLACK, HOMES[1]]);
});

test("the last conversation and a period are found by time alone", async () => {
  assert.equal(await first("what did we talk about last time?"), LAUNCH);
  assert.equal(await first("What did I decide yesterday?"), LAUNCH);
  await assertHolds("summarise last month", MAY);
});

test("the conversation that is going on is not the last one", async (t) => {
  const chat = await open(t, { embedder: false });
  await chat.add("The gutters need clearing.", { conversation: "older", at: "2026-06-01" });
  await chat.add(LAUNCH, { conversation: "old", at: "2026-06-10" });
  const turn = [user("I am on the train."), assistant("Enjoy it."), user("what did we talk about last time?")];
  await chat.add(turn, { conversation: "today", at: now });
  assert.equal((await found(chat, turn, { now }))[0], LAUNCH);
});

test("an acknowledgement gets the standing part alone, and no denial", async () => {
  for (const turn of ["ok great", "thanks!", "好的，谢谢"]) {
    const { text, tokens } = await memory.context(turn, { now });
    assert.doesNotMatch(text, /^Nothing |^> (user|assistant)/m);
    assert.ok(tokens < 400, `${tokens}`);
  }
});

test("repeats take one place", async () => {
  const question = "What do you know about my coffee habits?";
  const text = await assertHolds(question, [ESPRESSO, `(said 15 times in all): ${BLACK}`]);
  assert.equal(text.split(BLACK).length, 2);
  assert.deepEqual(
    (await found(memory, question, { now, limit: 3 })).filter((text) => text === BLACK),
    [BLACK],
  );
});

test("a reply brings what it answers, however the two are worded", async () => {
  await assertHolds("did I agree to the marquee on the north lawn?", ["the north lawn.", HESITANT], { tokens: 400 });
});

test("the turns before a question count", async () => {
  const turn = [user("The Brompton folds so neatly."), assistant("It does!"), user("what did it cost?")];
  assert.equal(await first(turn), PRICE);
});

test("a question is found at the end of a long text", async () => {
  const story =
    "So the morning began badly, with the garden hose split and the tomatoes drooping. Then my manager rang about " +
    "the quarterly report, and the printer jammed twice while the soup boiled over. By lunch the bicycle had a flat " +
    "tyre and the library wanted its novels back. My neighbour came round with a cake and stayed for two hours.";
  assert.equal(await first(`${story} Where is the cabin?`), CABIN);
  assert.equal(await first([{ role: "system", content: story.repeat(5) }, user("Where is the cabin?")]), CABIN);
});

test("a question in Chinese is found after chit-chat", async (t) => {
  const chat = await open(t, { embedder: false });
  await addFiller(chat, "hans");
  await chat.add("表哥的车牌尾号是七三九。", { conversation: "plate" });
  const chatter = "今天天气不错，想去公园散散步。晚饭做点什么好呢？阳台的花也该浇水了。周末还得去超市买菜。";
  assert.match((await found(chat, `${chatter}对了，表哥的车牌尾号是多少？`))[0], /七三九/);
});

test("asking what someone replied does not lift the next message", async () => {
  const { results } = await memory.search("What did my landlord reply about the deposit?", { now, explain: true });
  assert.match(results[0].text, /landlord/);
  assert.ok(results.every(({ explanation }) => !explanation.follows));
});

test("a slip, a short hash, a spaced number, an Arabic form and the other kana are all found, and not denied", async (t) => {
  const chat = await open(t, { embedder: false });
  await addFiller(chat);
  const ASKED = {
    "Where is my certificate?": "my certifcate is in the blue drawer",
    "When was I in Ljubjana?": "We reached Ljubljana on a Tuesday.",
    "What does getUsrById return?": "getUserById returns null for a guest.",
    "What was in 9f3c2ab?": "Reverted commit 9f3c2ab71e4d today.",
    "Whose number is 4155550132?": "The plumber is on (415) 555-0132.",
    "Whose number is 020 7946 0018?": "The vet is on +442079460018.",
    السيارة: "اشتريت سيارة جديدة",
    احمد: "أحمد صديقي",
    مدرسة: "مَدْرَسَة ابني قريبة",
    リンゴ: "りんごが好きです",
  };
  for (const said of Object.values(ASKED)) await chat.add(said, { conversation: said });
  for (const [question, said] of Object.entries(ASKED)) {
    assert.equal(texts((await chat.search(question)).results)[0], said);
    assert.doesNotMatch((await chat.context(question)).text, /^Nothing /m, question);
  }
});

test("a misspelt word is found beside a record that spells it right", async (t) => {
  const chat = await open(t, { embedder: false });
  await addFiller(chat);
  const said = "my pasport is in the blue drawer";
  await chat.add(said, { conversation: "drawer" });
  const results = await found(chat, "Where is my passport?", { limit: 2 });
  assert.deepEqual(results.toSorted(), ["My passport expires in five months.", said]);
});
