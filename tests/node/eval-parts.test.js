// The evaluation's parts: reading the benchmarks, the measures and their statistics, and what is kept on disk.
import assert from "node:assert/strict";
import { appendFileSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileOf, locomoSample, longMemEvalInstance, recallModule } from "../support/benchmarks.js";
import { modelFolder, temporaryFolder } from "../support/setup.js";

const { readDataset } = await recallModule("datasets/index");
const { Journal } = await recallModule("journal");
const { measure } = await recallModule("measures");
const { diagnose } = await recallModule("misses");
const { parseOptions } = await recallModule("options");
const { remember } = await recallModule("remember");
const { select } = await recallModule("selection");
const { accuracy, auc, brier, estimate, mean } = await recallModule("statistics");
const { passagesOf } = await recallModule("systems/passages");
const { VectorCache } = await recallModule("vectors/cache");
const { cachedEmbedder } = await recallModule("vectors/embedder");

const [chat] = readDataset("locomo", fileOf([locomoSample("one")]));
const [moves, unknown] = readDataset("longmemeval", fileOf([longMemEvalInstance("q"), longMemEvalInstance("q_abs")]));
const [whereILive] = moves.questions;
const [leeds, porto] = whereILive.evidence;
const messages = (history) => history.conversations.flatMap((conversation) => conversation.messages);
const contents = (history, ids) => ids.map((id) => messages(history).find((message) => message.id === id).content);
const embedder = cachedEmbedder({ runtime: "wasm", cache: temporaryFolder(), model: modelFolder });

test("LoCoMo's speakers are both users, captions join their turns, and questions come a day after the end", () => {
  assert.deepEqual(
    chat.conversations.map(({ at }) => at),
    ["2024-03-03T00:05:00.000Z", "2024-04-09T12:30:00.000Z"],
  );
  const { role, speaker, content } = messages(chat).at(-1);
  assert.deepEqual([role, speaker, content], ["user", "Bo", "Look at this! [image: a photo of a red kayak]"]);
  assert.equal(chat.questions[0].now, "2024-04-10T12:30:00.000Z");
  assert.deepEqual(
    chat.questions.filter(({ answerable }) => !answerable).map(({ category }) => category),
    ["adversarial"],
  );
});

test("joined and mistyped evidence labels are read, and one that names no turn is dropped", () => {
  assert.deepEqual(contents(chat, chat.questions[1].evidence), [
    "I started cello lessons.",
    "I also took up the trombone.",
  ]);
});

test("LongMemEval's sessions are put in time order, and stay apart when they share an id", () => {
  assert.equal(new Set(moves.conversations.map(({ id }) => id)).size, 4);
  assert.deepEqual(contents(moves, [leeds, porto]), [
    "I live in the city of Leeds.",
    "I live in the city of Porto now.",
  ]);
  assert.deepEqual(whereILive.evidenceConversations, [moves.conversations[0].id, moves.conversations[3].id]);
  assert.equal(whereILive.now, "2024-06-01T09:00:00.000Z");
  assert.deepEqual([whereILive.answerable, unknown.questions[0].answerable], [true, false]);
});

test("the memory holds the same records whatever the benchmark's ids and labels are", async () => {
  const unlabelled = longMemEvalInstance("other");
  unlabelled.haystack_session_ids = ["a", "b", "c", "d"];
  for (const turn of unlabelled.haystack_sessions.flat()) delete turn.has_answer;
  const stored = [];
  for (const history of [moves, ...readDataset("longmemeval", fileOf([unlabelled]))]) {
    const memory = await remember(history.conversations, embedder);
    stored.push((await memory.list()).items.map((item) => ({ ...item, knownAt: undefined })));
    await memory.close();
  }
  assert.equal(stored[0].length, 5);
  assert.deepEqual(stored[0], stored[1]);
});

test("a wrong file or option is refused by name", () => {
  assert.throws(() => readDataset("locomo", fileOf([longMemEvalInstance("q")])), /as a locomo file.*sample_id/);
  assert.throws(() => readDataset("longmemeval", fileOf({})), /JSON array/);
  const undated = { ...longMemEvalInstance("q"), question_date: "soon" };
  assert.throws(() => readDataset("longmemeval", fileOf([undated])), /q: question_date must be a time/);
  assert.throws(() => select([chat], { histories: ["two"] }), /no history "two"/);
  assert.throws(() => parseOptions(["locomo"]), /Name a benchmark and its file/);
  assert.throws(() => parseOptions(["locomo", "f", "--judge", "m"]), /--llm-url and --llm-model/);
  assert.throws(() => parseOptions(["locomo", "f", "--vectors", "gpu"]), /native or wasm/);
});

test("smoke mode asks ten questions, spread over the categories", () => {
  const histories = readDataset("locomo", fileOf(["a", "b", "c"].map(locomoSample)));
  histories[0].questions.unshift(...Array.from({ length: 12 }, () => ({ ...histories[0].questions[0] })));
  const questions = select(histories, { smoke: true }).flatMap((history) => history.questions);
  assert.equal(questions.length, 10);
  assert.equal(new Set(questions.map(({ category }) => category)).size, 5);
});

/** A system that returns these results, and fits one into a context for each 100 tokens. */
const returning = (...results) => ({
  search: async (_, limit) => results.slice(0, limit),
  context: async (_, tokens) => ({ messages: results.slice(0, tokens / 100).flat(), text: "" }),
});
const egg = moves.conversations[1].messages[0].id;
const scoreOf = async (what, system, question = whereILive) => (await measure(what, system, question, moves))?.score;

test("turn recall is the share of the evidence that came back, and a fact stands for its sources", async () => {
  assert.equal(await scoreOf({ kind: "turns", limit: 2 }, returning([egg], [porto], [leeds])), 0.5);
  assert.equal(await scoreOf({ kind: "turns", limit: 1 }, returning([leeds, porto])), 1);
  assert.equal(await scoreOf({ kind: "context", tokens: 100 }, returning([egg], [porto])), 0);
  assert.equal(await scoreOf({ kind: "turns", limit: 1 }, returning([porto]), unknown.questions[0]), undefined);
});

test("session recall needs every evidence session, however many results the first one fills", async () => {
  const crowd = Array.from({ length: 150 }, () => [porto]);
  assert.equal(await scoreOf({ kind: "conversations", limit: 2 }, returning(...crowd, [leeds])), 1);
  assert.equal(await scoreOf({ kind: "conversations", limit: 2 }, returning([porto], [egg], [leeds])), 0);
});

test("each miss is given its cause", async () => {
  const what = { name: "small", kind: "context", tokens: 100 };
  async function causes(system, stored = [leeds, porto]) {
    const { returned } = await measure(what, system, whereILive, moves);
    const misses = await diagnose(what, returned, whereILive, moves, { system, isStored: (id) => stored.includes(id) });
    return misses.map(({ message, cause, rank }) => [message, cause, rank]);
  }
  assert.deepEqual(await causes(returning([porto, leeds])), []);
  assert.deepEqual(await causes(returning([porto]), [porto]), [[leeds, "not_stored", undefined]]);
  assert.deepEqual(await causes(returning([porto], [egg], [egg], [egg], [leeds])), [[leeds, "not_recalled", 5]]);
  assert.deepEqual(await causes(returning([porto], [leeds])), [[leeds, "budget", 2]]);
  assert.deepEqual(await causes(returning([leeds], [porto])), [[porto, "stale", 2]]);
});

test("AUC compares every pair of confidences and halves ties; calibration counts both sides", () => {
  const pairs = [
    { present: 0.9, removed: 0.5 },
    { present: 0.5, removed: 0.1 },
  ];
  assert.equal(auc(pairs), 3.5 / 4);
  assert.equal(auc([{ present: 0.2, removed: 0.8 }]), 0);
  assert.deepEqual(pairs.map(accuracy), [0.5, 1]);
  assert.equal(brier({ present: 0.5, removed: 1 }), 0.625);
});

test("intervals resample whole histories, match the binomial's, and are the same each time", () => {
  const coins = Array.from({ length: 100 }, (_, i) => [i % 2]);
  const { value, interval } = estimate(coins, mean);
  assert.equal(value, 0.5);
  assert.ok(Math.abs(interval[0] - 0.402) < 0.02 && Math.abs(interval[1] - 0.598) < 0.02, `${interval}`);
  assert.deepEqual(estimate(coins, mean).interval, interval);
  assert.deepEqual(estimate([Array(50).fill(0), Array(50).fill(1)], mean).interval, [0, 1]);
  assert.equal(estimate([[0, 1]], mean).interval, undefined);
});

test("cached vectors are kept by model and text, and a torn file loses only its last", () => {
  const folder = temporaryFolder();
  const cache = new VectorCache(folder, "a/model", 2);
  cache.set("one", Float32Array.of(1, 2));
  cache.set("two", Float32Array.of(3, 4));
  const file = join(folder, readdirSync(folder, { recursive: true }).at(-1));
  truncateSync(file, statSync(file).size - 1);
  new VectorCache(folder, "a/model", 2).set("three", Float32Array.of(5, 6));

  const reopened = new VectorCache(folder, "a/model", 2);
  const found = ["one", "two", "three"].map((text) => reopened.get(text));
  assert.deepEqual(found, [Float32Array.of(1, 2), undefined, Float32Array.of(5, 6)]);
  assert.equal(new VectorCache(folder, "another", 2).get("one"), undefined);
});

test("a journal goes on after a line that was cut short", () => {
  const file = join(temporaryFolder(), "journal.jsonl");
  new Journal(file).set("a", 1);
  appendFileSync(file, '\n["b",');
  new Journal(file).set("c", 3);
  assert.deepEqual(
    ["a", "b", "c"].map((key) => new Journal(file).get(key)),
    [1, undefined, 3],
  );
});

test("the baselines get exactly the passages that the engine embedded", async () => {
  for (const history of [chat, moves]) {
    const embedded = new Set();
    const embed = (texts) => embedder.embed(texts.map((text) => (embedded.add(text), text)));
    const memory = await remember(history.conversations, { ...embedder, embed });
    const passages = await passagesOf(history.conversations, embedded, embedder);
    assert.equal(passages.length, (await memory.stats()).passages);
    assert.deepEqual(
      passages.filter(({ text }) => !embedded.has(text)),
      [],
    );
    await memory.close();
  }
});

test("the baselines can embed the speaker's name too", async () => {
  const { speaker, content } = messages(chat).at(-1);
  const last = async (...rest) => (await passagesOf(chat.conversations, [], embedder, ...rest)).at(-1).vector;
  assert.deepEqual([await last(), await last(true)], await embedder.embed([content, `${speaker}: ${content}`]));
});
