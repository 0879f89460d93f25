// purrsist through its public API, with the prepared vectors as an app's own embedder.

import type { Memory, OpenOptions } from "../../../pkg/dist/node.js";
import type { Message } from "../corpus.ts";
import { product, stored } from "../realm/node.ts";
import {
  batches,
  DIMENSIONS,
  fetchVectors,
  hold,
  inTurn,
  RESULTS,
  type Question,
  timed,
  timedSearch,
  vectorsOf,
} from "../realm/supplies.ts";

export { linearMemory, receiveStore } from "../realm/node.ts";
export { heldTexts } from "../realm/supplies.ts";

/** What a row sets in place of the defaults. */
export type Tuning = Pick<OpenOptions, "vectorIndex" | "cacheBytes">;

const ADDED = "added by the benchmark";
const { openMemory } = await product();
let memory: Memory;

async function start(options: OpenOptions, embed = vectorsOf): Promise<void> {
  memory = await openMemory({ ...options, timeZone: "UTC", embedder: { id: "bench", dimensions: DIMENSIONS, embed } });
}

const find = async ({ text, now }: Question) => (await memory.search(text, { limit: RESULTS, now })).results;
const findNearest = ({ text }: Question) => memory.nearest(text, { limit: RESULTS });

/** Brings a store to `size` messages, from wherever it stands, and all that is derived from them up to date. */
export async function fill(name: string, size: number, period: number, tuning?: Tuning): Promise<void> {
  await start({ ...stored(name), ...tuning }, fetchVectors);
  await memory.forget({ conversation: ADDED });
  for await (const batch of batches((await memory.stats()).messages, size, period)) {
    for (let from = 0, to = 1; from < batch.length; to++) {
      const { conversation } = batch[from]!;
      if (batch[to]?.conversation === conversation) continue;
      const messages = batch.slice(from, to).map(({ id, role, content, at }) => ({ id, role, content, at }));
      await memory.add(messages, { conversation });
      from = to;
    }
  }
  await memory.idle();
  const { messages, vectors } = await memory.stats();
  if (messages !== size || vectors < size) throw new Error(`${name} has ${messages} messages and ${vectors} vectors.`);
}

export const open = (name: string, tuning?: Tuning) => start({ ...stored(name), ...tuning });
export const openInMemory = (name: string, tuning?: Tuning) => start({ storage: "memory", user: name, ...tuning });
export const idle = () => memory.idle();
export const close = () => memory.close();

/** `texts` are all that the embedder will be asked for. */
export async function openToResult(name: string, question: Question, texts: string[]): Promise<number> {
  await hold(texts);
  return timedSearch(() => open(name).then(() => find(question)));
}

export const warmUp = async (questions: Question[]) => void (await inTurn(questions, find));
export const search = (questions: Question[]) => inTurn(questions, (question) => timedSearch(() => find(question)));

export const neighbours = (questions: Question[]) =>
  inTurn(questions, async (question) => (await findNearest(question)).map(({ id }) => Number(id.slice(1))));
export const nearest = (questions: Question[]) =>
  inTurn(questions, (question) => timedSearch(() => findNearest(question)));

export async function deleteOdd(size: number): Promise<void> {
  const ids = Array.from({ length: size / 2 }, (_, i) => `m${2 * i + 1}`);
  for (let at = 0; at < ids.length; at += 10_000) await memory.forget({ id: ids.slice(at, at + 10_000) });
  await memory.idle();
}

export const add = (messages: Message[]) =>
  inTurn(messages, async ({ role, content }) => {
    const ms = await timed(() => memory.add({ role, content }, { conversation: ADDED }));
    await memory.idle();
    return ms;
  });

export async function undoAdds(): Promise<void> {
  await memory.forget({ conversation: ADDED });
  await memory.idle();
}
