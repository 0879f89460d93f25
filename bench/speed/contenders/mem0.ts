// Mem0's library on its own SQLite vector store, with no LLM, no history and no telemetry.

import { join } from "node:path";
import { Memory } from "mem0ai/oss";
import type { Message } from "../corpus.ts";
import { folder } from "../realm/node.ts";
import {
  batches,
  DIMENSIONS,
  hold,
  inTurn,
  type Question,
  RESULTS,
  timed,
  timedSearch,
  vectorsOf,
} from "../realm/supplies.ts";

export { heldTexts } from "../realm/supplies.ts";

let memory: Memory;
const added: string[] = [];

const embedDocuments = async (texts: string[]) => (await vectorsOf(texts)).map((vector) => Array.from(vector));
const embedQuery = async (text: string) => (await embedDocuments([text]))[0];

export function open(name: string): void {
  const dbPath = join(folder, name, "vectors.db");
  memory = new Memory({
    embedder: { provider: "langchain", config: { model: { embedQuery, embedDocuments } } },
    vectorStore: { provider: "memory", config: { collectionName: "bench", dimension: DIMENSIONS, dbPath } },
    llm: { provider: "langchain", config: { model: { invoke: () => Promise.reject(new Error("No LLM is used.")) } } },
    disableHistory: true,
  });
}

const store = ({ role, content }: Message) => memory.add([{ role, content }], { userId: "bench", infer: false });
const find = async ({ text }: Question) =>
  (await memory.search(text, { filters: { user_id: "bench" }, topK: RESULTS })).results;

export async function build(name: string, size: number): Promise<void> {
  open(name);
  for await (const batch of batches(0, size)) {
    await hold(batch.map(({ content }) => content));
    await inTurn(batch, store);
  }
}

/** `texts` are all that the embedder will be asked for: the question, and the names in it. */
export async function openToResult(name: string, question: Question, texts: string[]): Promise<number> {
  await hold(texts);
  return timedSearch(() => {
    open(name);
    return find(question);
  });
}

export const warmUp = async (questions: Question[]) => void (await inTurn(questions, find));
export const search = (questions: Question[]) => inTurn(questions, (question) => timedSearch(() => find(question)));

export async function add(messages: Message[]): Promise<number[]> {
  await hold(messages.map(({ content }) => content));
  return inTurn(messages, (message) => timed(async () => added.push((await store(message)).results[0]!.id)));
}

export const undoAdds = async () => void (await inTurn(added, (id) => memory.delete(id)));
