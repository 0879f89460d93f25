// Messages and vectors as a contender gets them from the benchmark's server, and the clock that times it.

import type { Message } from "../corpus.ts";
import { origin } from "./node.ts";

export const DIMENSIONS = 384;
export const RESULTS = 10;

export interface Question {
  text: string;
  now: string;
}

export async function download(path: string, body?: object): Promise<Response> {
  const response = await fetch(origin + path, body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response;
}

export const bytesOf = async (path: string) => new Uint8Array(await (await download(path)).arrayBuffer());

/** `period` is how many messages are real. Later ones are copies. */
export async function* batches(from: number, to: number, period = to): AsyncGenerator<Message[]> {
  for (let at = from; at < to; at += 5000) {
    yield (await download("/messages", { from: at, to: Math.min(at + 5000, to), period })).json();
  }
}

export async function fetchVectors(texts: string[]): Promise<Float32Array[]> {
  const all = new Float32Array(await (await download("/vectors", texts)).arrayBuffer());
  return texts.map((_, i) => all.slice(i * DIMENSIONS, (i + 1) * DIMENSIONS));
}

const held = new Map<string, Float32Array>();
let fetches = 0;

/** Vectors that are fetched once, and then given at no cost. */
export async function vectorsOf(texts: string[]): Promise<Float32Array[]> {
  const missing = texts.filter((text) => !held.has(text));
  if (missing.length > 0) {
    fetches++;
    for (const [i, vector] of (await fetchVectors(missing)).entries()) held.set(missing[i]!, vector);
  }
  return texts.map((text) => held.get(text)!);
}

export const heldTexts = () => [...held.keys()];
export const vectorOf = (text: string) => held.get(text)!;
export const hold = async (texts: string[]) => void (await vectorsOf(texts));

/** Milliseconds on the wall. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Times a search, which must find something and must have had its vectors at hand. */
export async function timedSearch(search: () => unknown[] | Promise<unknown[]>): Promise<number> {
  const before = fetches;
  let found: unknown[] = [];
  const ms = await timed(async () => (found = await search()));
  if (fetches !== before) throw new Error("A vector was fetched while a search was timed.");
  if (found.length === 0) throw new Error("A search found nothing.");
  return ms;
}

export async function inTurn<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await work(item));
  return results;
}
