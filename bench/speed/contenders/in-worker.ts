// A peer in a Web Worker, timed from the page. A search makes the same two trips as purrsist's does here: the question
// goes to the worker, the worker asks the page for its vector, and the results come back.

import type { FromWorker, ToWorker } from "../realm/peer-worker.ts";
import { hold, inTurn, type Question, timedSearch, vectorOf } from "../realm/supplies.ts";

const worker = new Worker("/peer-worker.js", { type: "module" });
// oxlint-disable-next-line unicorn/require-post-message-target-origin
const post = (message: ToWorker) => worker.postMessage(message);
let waiting: { resolve(result: unknown): void; reject(error: Error): void };

worker.addEventListener("error", ({ message }) => waiting.reject(new Error(message)));
worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => {
  if (data.type === "embed") post({ type: "vector", text: data.text, vector: vectorOf(data.text) });
  else if (data.type === "result") waiting.resolve(data.result);
  else waiting.reject(new Error(data.error));
});

const request = (message: ToWorker) =>
  new Promise((resolve, reject) => {
    waiting = { resolve, reject };
    post(message);
  });

export const load = (peer: "orama" | "hnswlib") => request({ type: "load", peer });
/** Calls one of the peer's exports. */
export const call = (method: string, ...args: unknown[]) => request({ type: "call", method, args });

const find = ({ text }: Question) => request({ type: "search", text }) as Promise<unknown[]>;

export async function search(questions: Question[]): Promise<number[]> {
  await hold(questions.map(({ text }) => text));
  return inTurn(questions, (question) => timedSearch(() => find(question)));
}
