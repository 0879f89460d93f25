// The evaluation in Chinese: the project's own set, CMRC's format, and the choice of a model.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { evaluate, fileOf, recallModule } from "../support/benchmarks.js";
import { temporaryFolder } from "../support/setup.js";

await (await import("../../scripts/peers.ts")).installPeers();

const { parseChinese } = await recallModule("datasets/chinese");
const { readDataset } = await recallModule("datasets/index");
const { parseOptions } = await recallModule("options");
const { select } = await recallModule("selection");
const { behindCache } = await recallModule("vectors/embedder");

function chosen(...args) {
  const { method, file } = parseOptions(["chinese", ...args]);
  return select(readDataset("chinese", file), method);
}

const SAMPLE = `# A comment.
== 2025-03-08 12:30
U order: 订单号是 ZX4471。
A tea: 好的。

== asked 2025-10-15 12:00
exact | order | ZX4471 | 订单号
`;

test("the Chinese set has four histories, each with its messages and its questions of every type", () => {
  const histories = chosen("--half", "all");
  assert.equal(histories.length, 4);
  for (const { id, conversations, questions } of histories) {
    const messages = conversations.flatMap((conversation) => conversation.messages);
    assert.ok(messages.length >= 200, `${id} has ${messages.length} messages`);
    const counts = {};
    for (const { id: name, category, evidence, evidenceConversations } of questions) {
      counts[category] = (counts[category] ?? 0) + 1;
      const roles = evidence.map((wanted) => messages.find((message) => message.id === wanted).role);
      assert.deepEqual([...new Set(roles)], [category === "assistant" ? "assistant" : "user"], name);
      if (category === "change" || category === "joining") assert.ok(evidenceConversations.length > 1, name);
    }
    const others = { "near-miss": 6, "other-script": 2 };
    assert.deepEqual(counts, { exact: 6, paraphrase: 8, assistant: 6, change: 5, time: 5, joining: 4, ...others });
  }
});

test("the held-out half is asked only by name", () => {
  const ids = (...args) => chosen(...args).map(({ id }) => id);
  assert.deepEqual(ids(), ["tuning-simplified", "tuning-traditional"]);
  assert.deepEqual(ids("--half", "held-out"), ["held-out-simplified", "held-out-traditional"]);
  assert.throws(() => ids("--half", "test"), /tuning, held-out or all/);
  assert.throws(() => ids("--held-out"), /--half held-out/);
  assert.throws(() => ids("--embedder", "none", "--vectors", "native"), /only --embedder minilm/);
});

test("a history reads the same with a BOM and CRLF, and a fault is named with its line", () => {
  assert.deepEqual(parseChinese("h", `\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`), parseChinese("h", SAMPLE));
  for (const [right, wrong, message] of [
    ["| order |", "| other |", /line 7, "other", must be the label of a message/],
    ["A tea", "A order", /line 4, "order", must be a new label/],
    ["exact", "easy", /line 7, must be of one of the types/],
    ["03-08", "02-30", /line 2, must be a heading/],
    ["2025-10", "2024-10", /line 6, must be later/],
    ["A tea:", "B:", /line 4, must be a message/],
  ]) {
    assert.throws(() => parseChinese("h", SAMPLE.replace(right, wrong)), message);
  }
});

test("CMRC's paragraphs form one history, and each is the evidence for its own questions", () => {
  const entry = (text, id, answer) => ({
    context_text: text,
    qas: [{ query_id: id, query_text: "有多长？", answers: [answer] }],
  });
  const [{ conversations, questions }] = readDataset("cmrc", fileOf([entry("桥", "a", "三米"), entry("河", "b", 12)]));
  assert.deepEqual(
    questions.map(({ id, answer, evidence }) => [id, answer, evidence]),
    [
      ["a", "三米", [conversations[0].messages[0].id]],
      ["b", "12", [conversations[1].messages[0].id]],
    ],
  );
  assert.throws(() => readDataset("cmrc", fileOf([{}])), /Entry 0 must be an object with context_text/);
});

test("the cache keeps queries and passages apart, and passes on what a model says of itself", async () => {
  const kinds = [];
  const embed = (texts, { kind }) => texts.map(() => [kinds.push(kind), 0]);
  const model = { id: "m", dimensions: 2, scripts: ["han"], baseline: 0.7, embed };
  const cache = temporaryFolder();
  for (let run = 0; run < 2; run++) {
    const cached = behindCache(model, cache);
    assert.deepEqual([cached.scripts, cached.baseline], [["han"], 0.7]);
    assert.equal((await cached.embed(["猫"], { kind: "query" }))[0][0], 1);
    assert.equal((await cached.embed(["猫"], { kind: "passage" }))[0][0], 2);
  }
  assert.deepEqual(kinds, ["query", "passage"]);
});

test("a folder of histories is run without a model, and its misses are listed", async () => {
  const folder = temporaryFolder();
  const far = "== 2025-01-01 09:00\nU far: 天气晴朗。\n";
  writeFileSync(join(folder, "tuning.txt"), `${far}${SAMPLE}paraphrase | far | QQ9000 | 无\n`);
  const run = await evaluate(["chinese", folder, "--embedder", "none", "--misses"]);
  assert.equal(run.code, 0, run.stderr);
  const { estimates } = JSON.parse(run.read("summary.json")).figures.top10;
  assert.deepEqual([estimates.exact.purrsist.value, estimates.paraphrase.purrsist.value], [1, 0]);
  assert.match(run.stdout, /\(paraphrase\): QQ9000\n {2}- Not found, 2025-01-01, user: 天气晴朗。/);
});
