// Tiny invented files in the formats of LoCoMo and LongMemEval, and ways to run the evaluation on them.
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { register } from "tsx/esm/api";
import { modelFolder, root, temporaryFolder } from "./setup.js";

register();

/** Imports a module of bench/recall. */
export const recallModule = (name) => import(`../../bench/recall/${name}.ts`);

const session = (number, texts) =>
  texts.map((text, i) => ({ speaker: i % 2 ? "Bo" : "Ada", dia_id: `D${number}:${i + 1}`, text }));

export const locomoSample = (id) => ({
  sample_id: id,
  conversation: {
    speaker_a: "Ada",
    speaker_b: "Bo",
    session_1_date_time: "12:05 am on 3 March, 2024",
    session_1: session(1, ["I started cello lessons.", "My greyhound is called Pepper.", "Lovely weather today."]),
    session_2_date_time: "12:30 pm on 9 April, 2024",
    session_2: [
      ...session(2, ["I also took up the trombone."]),
      { speaker: "Bo", dia_id: "D2:2", text: "Look at this!", blip_caption: "a photo of a red kayak" },
    ],
    session_3_date_time: "1:00 pm on 1 May, 2024",
  },
  qa: [
    { question: "What is the greyhound called?", answer: "Pepper", evidence: ["D1:2"], category: 4 },
    { question: "Does Ada play cello or trombone?", answer: "Both", evidence: ["D1:1; D:2:01", "D9:9"], category: 1 },
    { question: "In which year did Bo show a kayak?", answer: 2024, evidence: ["D2:2"], category: 2 },
    { question: "Would Ada enjoy an opera?", answer: "Likely", evidence: [], category: 3 },
    { question: "What is Ada's parrot called?", adversarial_answer: "Pepper", evidence: ["D1:2"], category: 5 },
  ],
});

export const longMemEvalInstance = (id, question = "Which city do I live in?") => ({
  question_id: id,
  question_type: "knowledge-update",
  question,
  question_date: "2024/06/01 (Sat) 09:00",
  answer: "Porto",
  answer_session_ids: ["answer_k_1", "answer_k_2"],
  haystack_session_ids: ["answer_k_2", "filler", "answer_k_1", "filler"],
  haystack_dates: [
    "2024/05/20 (Mon) 18:00",
    "2024/02/01 (Thu) 08:00",
    "2024/01/10 (Wed) 07:30",
    "2024/03/01 (Fri) 08:00",
  ],
  haystack_sessions: [
    [
      { role: "user", content: "I live in the city of Porto now.", has_answer: true },
      { role: "assistant", content: "Enjoy the river.", has_answer: false },
    ],
    [{ role: "user", content: "How long should an egg boil?" }],
    [{ role: "user", content: "I live in the city of Leeds.", has_answer: true }],
    [{ role: "assistant", content: Array.from({ length: 60 }, (_, i) => `Knead loaf number ${i} well.`).join(" ") }],
  ],
});

export function fileOf(entries) {
  const file = join(temporaryFolder(), "benchmark.json");
  writeFileSync(file, JSON.stringify(entries));
  return file;
}

/** Runs the evaluation with the real model, in an empty cache unless one is given. */
export async function evaluate(args, { cache = temporaryFolder(), vectors = "wasm" } = {}) {
  const out = temporaryFolder();
  const places = ["--cache", cache, "--out", out, "--model", modelFolder, "--vectors", vectors];
  const command = ["--import", "tsx", "bench/recall/main.ts", ...places, ...args];
  const env = { ...process.env, PURRSIST_EVAL_API_KEY: "test-key" };
  const ended = await new Promise((resolve) =>
    execFile(process.execPath, command, { cwd: root, env, timeout: 400_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
  const read = (name) => readFileSync(join(out, name), "utf8");
  const lines = (name) =>
    read(name)
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { ...ended, cache, read, lines };
}
