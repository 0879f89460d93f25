// hnswlib-wasm, with its default graph. The vectors have length 1, so it takes dot products.

import { loadHnswlib } from "hnswlib-wasm";
import { keep } from "../realm/node.ts";
import {
  batches,
  bytesOf,
  DIMENSIONS,
  fetchVectors,
  hold,
  inTurn,
  type Question,
  RESULTS,
  timedSearch,
  vectorOf,
} from "../realm/supplies.ts";

const [LINKS, EF_CONSTRUCTION, SEED] = [32, 128, 100];
const [FILE, PATH] = ["graph", "/hnswlib-index/graph"];

// It is built for pages alone, and looks for nothing of one but this name.
if (!("window" in globalThis)) Object.assign(globalThis, { window: {} });
const library = await loadHnswlib();
const graph = new library.HierarchicalNSW("ip", DIMENSIONS, "");

export async function open(name: string, capacity: number): Promise<void> {
  library.files.writeFile(PATH, await bytesOf(`/kept/${name}`));
  await graph.readIndex(FILE, capacity);
}

export async function build(name: string, size: number, smaller: string | undefined): Promise<void> {
  if (smaller) await open(smaller, size);
  else graph.initIndex(size, LINKS, EF_CONSTRUCTION, SEED);
  for await (const batch of batches(graph.getCurrentCount(), size)) {
    const vectors = await fetchVectors(batch.map(({ content }) => content));
    for (const vector of vectors) graph.addPoint(vector, graph.getCurrentCount(), false);
  }
  await graph.writeIndex(FILE);
  await keep(name, library.files.readFile(PATH));
}

export const setEf = (ef: number) => graph.setEfSearch(ef);
export const findBy = (vector: Float32Array) => graph.searchKnn(vector, RESULTS, undefined).neighbors;
const find = ({ text }: Question) => findBy(vectorOf(text));

export async function neighbours(questions: Question[], ef: number): Promise<number[][]> {
  await hold(questions.map(({ text }) => text));
  setEf(ef);
  return questions.map(find);
}

export const nearest = (questions: Question[]) => inTurn(questions, (question) => timedSearch(() => find(question)));

export function deleteOdd(size: number): void {
  // In one call, because each call walks every label.
  graph.markDeleteItems(Array.from({ length: size / 2 }, (_, i) => 2 * i + 1));
}
