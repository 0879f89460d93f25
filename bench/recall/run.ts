// One run: asks what is not yet in its journal, and writes the results.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type History, type Question, readDataset } from "./datasets/index.ts";
import { canLoseEvidence, examine, type Row } from "./examine.ts";
import { fill } from "./fill.ts";
import { fingerprint } from "./fingerprint.ts";
import { Journal } from "./journal.ts";
import { Llm, Stopped } from "./llm/client.ts";
import { MEASURES } from "./measures.ts";
import { listMissed } from "./missed.ts";
import type { Method, Options } from "./options.ts";
import { progress } from "./progress.ts";
import { report } from "./report.ts";
import { select } from "./selection.ts";
import { summarise } from "./summary.ts";
import { chosenEmbedder } from "./vectors/embedder.ts";

/** On how many histories hiding the evidence is checked against removing it. */
const REMOVAL_SAMPLE = 3;

/** Resolves to whether every question was asked. */
export async function run({ method, file, model, fresh, misses, out, cache, budget }: Options): Promise<boolean> {
  const others = method.fill && method.among ? readDataset("longmemeval", method.among) : [];
  const histories = select(readDataset(method.benchmark, file, method.among), method).map((history) =>
    method.fill ? fill(history, others, method.fill) : history,
  );
  const embedder = await chosenEmbedder(method.embedder, { runtime: method.vectors, cache, model });
  const folder = join(cache, "runs", `${method.benchmark}-${fingerprint(method, file, embedder)}`);
  if (fresh) rmSync(folder, { recursive: true, force: true });
  const journal = new Journal<Row>(join(folder, "journal.jsonl"));
  const questions = histories.flatMap((history) => history.questions);
  const finished = () => questions.flatMap(({ id }) => journal.get(id) ?? []);

  const apiKey = process.env.PURRSIST_EVAL_API_KEY;
  const endpoint = method.llm && { baseUrl: method.llm.baseUrl, extraBody: method.llm.extraBody, apiKey };
  const llm = endpoint && new Llm(endpoint, budget, new Journal(join(cache, "replies.jsonl")));
  const exam = { method, embedder, llm, rebuilt: toRebuild(histories, method) };

  const bar = progress(questions.length, finished().length);
  let stopped: Stopped | undefined;
  try {
    for (const history of histories) {
      const open = history.questions.filter(({ id }) => !journal.get(id));
      if (open.length === 0) continue;
      for await (const row of examine(history, open, exam)) {
        journal.set(row.id, row);
        bar.advance();
      }
    }
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    stopped = error;
  } finally {
    bar.end();
  }

  publish(finished(), questions.length, method, out ?? folder);
  if (misses) console.log(listMissed(finished(), histories, MEASURES[method.benchmark][0]!.name));
  if (llm) {
    const { calls, inputTokens, outputTokens } = llm.spent;
    console.error(`LLM calls in this run: ${calls}, with ${inputTokens} tokens in and ${outputTokens} out.`);
  }
  if (stopped) console.error(`${stopped.message}\nRun the same command again to go on.`);
  return !stopped;
}

function toRebuild(histories: History[], { rebuild, llm, observations }: Method): Set<Question> {
  if (rebuild) return new Set(histories.flatMap(({ questions }) => questions));
  // A second memory would have other facts, and would cost as much as the first.
  if (llm?.facts || observations) return new Set();
  return new Set(histories.flatMap(({ questions }) => questions.find(canLoseEvidence) ?? []).slice(0, REMOVAL_SAMPLE));
}

function publish(rows: Row[], total: number, method: Method, folder: string): void {
  const figures = summarise(rows, method);
  const text = report(rows, figures, method, total);
  const write = (name: string, content: string) => writeFileSync(join(folder, name), content);
  const lines = (values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

  mkdirSync(folder, { recursive: true });
  write("report.md", text);
  write("summary.json", `${JSON.stringify({ method, complete: rows.length === total, figures }, null, 2)}\n`);
  write("questions.jsonl", lines(rows));
  const hypotheses = rows.flatMap(({ id, answer }) =>
    answer ? { question_id: id, hypothesis: answer.hypothesis } : [],
  );
  if (method.llm) write("hypotheses.jsonl", lines(hypotheses));
  console.log(text);
  console.error(`The results are in ${folder}`);
}
