// The evaluation as a command, with the real model.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { evaluate, fileOf, locomoSample, longMemEvalInstance } from "../support/benchmarks.js";
import { factsFrom, scriptedLlm } from "../support/llm.js";
import { listen } from "../support/server.js";
import { temporaryFolder } from "../support/setup.js";

await (await import("../../scripts/peers.ts")).installPeers();

const locomo = fileOf([locomoSample("one"), locomoSample("two")]);
const longMemEval = fileOf([
  longMemEvalInstance("first"),
  longMemEvalInstance("second", "Where is my home these days?"),
  longMemEvalInstance("third_abs", "What is my shoe size?"),
]);

/** An endpoint that answers "Porto" when the memories say so, and passes that answer alone. */
async function reader(t) {
  const calls = [];
  const server = await listen(async (request, response) => {
    const { model, messages } = await json(request);
    const task = JSON.parse(messages.at(-1).content);
    calls.push({ model, task, authorization: request.headers.authorization });
    const verdict = task.answerable && task.answer === task.reference ? "Yes." : "No.";
    const content = model === "judge" ? verdict : task.memories.includes("Porto") ? "Porto" : "Unknown";
    const usage = { prompt_tokens: 100, completion_tokens: 5 };
    response.end(JSON.stringify({ choices: [{ message: { content } }], usage }));
  });
  t.after(server.close);
  return { calls, args: ["--no-baselines", "--llm-url", `${server.url}/v1`, "--llm-model", "reader"] };
}

test("LoCoMo is reported by category beside the baselines, and a second run gives the same bytes", async () => {
  const first = await evaluate(["locomo", locomo]);
  assert.equal(first.code, 0, first.stderr);
  assert.match(first.stderr, /10 of 10 questions/);
  assert.match(first.stdout, /Removing them gave the same confidence on a sample of 2/);
  const { estimates } = JSON.parse(first.read("summary.json")).figures.top10;
  assert.deepEqual(Object.keys(estimates), ["overall", "multi-hop", "single-hop", "temporal"]);
  // Five turns fit in any top 10, and each evidence turn shares a word with its question.
  const full = { value: 1, questions: 6, interval: [1, 1] };
  assert.deepEqual(estimates.overall, { purrsist: full, vectors: full, bm25: full, orama: full });

  const second = await evaluate(["locomo", locomo]);
  for (const name of ["report.md", "summary.json", "questions.jsonl"])
    assert.equal(second.read(name), first.read(name));
});

test("without its evidence a question gets less confidence, by either runtime", async () => {
  const args = ["longmemeval", longMemEval, "--histories", "first,third_abs", "--rebuild"];
  const cosines = [];
  for (const vectors of ["native", "wasm"]) {
    const run = await evaluate(args, { vectors });
    assert.equal(run.code, 0, run.stderr);
    const [first, abstention] = run.lines("questions.jsonl");
    assert.deepEqual(first.scores.purrsist, { sessions5: 1, context4000: 1, context1800: 1 });
    assert.ok(first.confidence.purrsist.present > first.confidence.purrsist.removed);
    assert.deepEqual([abstention.category, abstention.scores], ["abstention", {}]);
    assert.equal(JSON.parse(run.read("summary.json")).figures.abstains.estimates.overall.purrsist.questions, 1);
    cosines.push(first.confidence.vectors.present);
  }
  assert.ok(Math.abs(cosines[0] - cosines[1]) < 0.03, `${cosines}`);
});

test("a run is resumed only with the same file and options, and cached vectors need no model", async () => {
  const file = fileOf([locomoSample("one")]);
  const args = ["locomo", file, "--no-baselines"];
  const { cache, stdout } = await evaluate(args);
  const again = await evaluate(args, { cache });
  assert.match(again.stderr, /Resuming with 5 of 5/);
  assert.equal(again.stdout, stdout);

  const fresh = await evaluate([...args, "--fresh", "--model", temporaryFolder()], { cache });
  assert.equal(fresh.stdout, stdout);
  assert.doesNotMatch(fresh.stderr, /Resuming/);
  assert.match((await evaluate([...args, "--rebuild"], { cache })).stderr, /^0 of 5/);
  writeFileSync(file, JSON.stringify([{ ...locomoSample("one"), qa: locomoSample("one").qa.reverse() }]));
  assert.match((await evaluate(args, { cache })).stderr, /^0 of 5/);
});

test("an LLM answers from the context until the budget is spent, goes on later, and is never paid twice", async (t) => {
  const { calls, args } = await reader(t);
  const command = ["longmemeval", longMemEval, ...args, "--judge", "judge"];
  const stopped = await evaluate([...command, "--budget", "300"]);
  assert.equal(stopped.code, 1);
  assert.match(stopped.stderr, /3, with 300 tokens in and 15 out[^]*budget of 300 LLM tokens is spent/);
  assert.match(stopped.stdout, /Incomplete: 1 of 3 questions/);

  const run = await evaluate(command, { cache: stopped.cache });
  assert.equal(run.code, 0, run.stderr);
  assert.equal(calls.length, 6);
  assert.deepEqual(Object.keys(calls[0].task), ["memories", "question"]);
  assert.equal(calls[0].authorization, "Bearer test-key");
  const hypotheses = run.lines("hypotheses.jsonl");
  assert.deepEqual(hypotheses[0], { question_id: "first", hypothesis: "Porto" });
  assert.equal(hypotheses.length, 3);
  const { estimates } = JSON.parse(run.read("summary.json")).figures.answers;
  assert.deepEqual([estimates["knowledge-update"].purrsist.value, estimates.abstention.purrsist.value], [1, 0]);
  assert.match(run.stdout, /reader answered .*: 300 tokens in, 15 out/);
});

test("a run stops after repeated errors of the LLM, and says what they were", async (t) => {
  const llm = await scriptedLlm({ status: 500 });
  t.after(llm.close);
  const run = await evaluate(["longmemeval", longMemEval, "--llm-url", llm.settings.baseUrl, "--llm-model", "m"]);
  assert.equal(run.code, 1);
  assert.match(run.stderr, /failed 4 times in a row.*HTTP 500.*The script refuses/);
  assert.equal(llm.calls.length, 4);
  assert.deepEqual(run.lines("hypotheses.jsonl"), []);
});

test("extracted facts reach the context, and their calls count against the budget", async (t) => {
  const fact = "The user has a home in the city of Porto.";
  const extractor = await scriptedLlm({ extract: factsFrom({ "I live in the city of Porto now.": fact }) });
  const { calls, args } = await reader(t);
  const both = await listen(async (request, response) => {
    const body = await json(request);
    const base = body.messages.at(-1).content.includes('"question"') ? args[2] : extractor.settings.baseUrl;
    const reply = await fetch(`${base}/chat/completions`, { method: "POST", body: JSON.stringify(body) });
    response.end(await reply.text());
  });
  t.after(() => Promise.all([extractor.close(), both.close()]));
  const command = ["longmemeval", longMemEval, "--histories", "first", "--facts", ...args.with(2, both.url)];

  const run = await evaluate(command);
  assert.equal(run.code, 0, run.stderr);
  assert.match(calls[0].task.memories, /has a home in the city of Porto/);
  assert.match(run.stderr, new RegExp(`LLM calls in this run: ${extractor.calls.length + 1},`));

  const before = extractor.calls.length;
  const stopped = await evaluate([...command, "--budget", "1"]);
  assert.match(stopped.stderr, /budget of 1 LLM tokens is spent/);
  assert.deepEqual([stopped.code, extractor.calls.length - before, calls.length], [1, 1, 1]);
});
