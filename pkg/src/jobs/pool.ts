// Workers that embed a large backlog with the built-in model. Each has its own copy of the model, so they share no
// memory and a page needs no cross-origin isolation. Whatever they do not finish is embedded by the caller's thread.

import { Channel, type Port } from "../browser/channel.js";
import type { Embedder, LoadOptions, ModelSource } from "../model/embedder.js";
import { packVectors } from "./vectors.js";
import { later } from "./waiting.js";

/** What the pool asks of a worker. */
export interface PoolCalls {
  /** Gives the model's id. */
  load(source: ModelSource): Promise<string>;
  embed(text: string): Promise<Uint8Array>;
}

/** A host's way to start workers. */
export interface Threads {
  cores(): number;
  gigabytes(): number;
  /** Starts a worker that answers `PoolCalls`, and calls `died` if it fails. */
  spawn(died: () => void): Port & { terminate(): unknown };
}

export interface PoolJob {
  texts: string[];
  /** How many records wait, the job's included. */
  pending: number;
  /** The most workers to use. */
  workers: number | undefined;
  /** The model's id. A worker that finds another at the source, which has since been rewritten, is not used. */
  id?: string | undefined;
  signal: AbortSignal;
  embedHere(text: string): Promise<Uint8Array>;
}

/** About 10,000 tokens, or three seconds of one thread: ten times what it costs a worker to load the model. */
const BACKLOG_CHARACTERS = 40_000;
/** A job with fewer texts does not keep a pool going. */
const LEAST_TEXTS = 16;
/** A job has about 32 passages, so more workers would mostly wait for each other. */
const MOST_BY_DEFAULT = 8;
/** The pool ends when no job has come for this long. */
const LINGER_MS = 1000;
/** A browser sends no event for a worker that it kills. */
const SILENCE_MS = 60_000;

const pools = new Map<string, Pool>();

/** The worker's side. It never downloads the model: where there is no cache, there is no pool. */
export function poolCalls(loadModel: (source: ModelSource, options: LoadOptions) => Promise<Embedder>): PoolCalls {
  let model: Embedder;
  return {
    load: async (source) => (model = await loadModel(source, { cachedOnly: true })).id,
    embed: async (text) => packVectors(await model.embed([text], { kind: "passage" }), 1, model.dimensions),
  };
}

/** A vector for each text, or `undefined` when the job is not worth a pool. All memories share one for each source. */
export function embedInPool(threads: Threads, source: ModelSource, job: PoolJob): Promise<Uint8Array[]> | undefined {
  const { texts, pending, id, workers = defaultWorkers(threads) } = job;
  const key = JSON.stringify([source, id]);
  const characters = texts.reduce((sum, text) => sum + text.length, 0) * Math.max(1, pending / texts.length);
  const isWorthIt = characters >= BACKLOG_CHARACTERS || (pools.has(key) && texts.length >= LEAST_TEXTS);
  if (workers === 0 || !isWorthIt) return undefined;
  const start = () => new Member(threads, source, id);
  const pool = pools.get(key) ?? new Pool(start, () => pools.delete(key));
  pools.set(key, pool);
  return pool.embed(job, workers);
}

/** One core is left to the app, unless that leaves a single worker, which would be no faster than none. */
function defaultWorkers(threads: Threads): number {
  const cores = threads.cores();
  const workers = Math.min(cores > 2 ? cores - 1 : cores, Math.floor(threads.gigabytes()), MOST_BY_DEFAULT);
  return workers > 1 ? workers : 0;
}

class Pool {
  /** One that died keeps its place, so it is not started again for the same backlog. */
  readonly #members: Member[] = [];
  readonly #start: () => Member;
  readonly #forget: () => void;
  #jobs = 0;
  #cancelEnd: (() => void) | undefined;

  constructor(start: () => Member, forget: () => void) {
    this.#start = start;
    this.#forget = forget;
  }

  async embed({ texts, signal, embedHere }: PoolJob, workers: number): Promise<Uint8Array[]> {
    const vectors: Uint8Array[] = [];
    // The longest are taken first, so that the workers finish together.
    const waiting = [...texts.keys()].toSorted((a, b) => texts[a]!.length - texts[b]!.length);
    const work = async (member: Member) => {
      while (member.ready && waiting.length > 0 && !signal.aborted) {
        const index = waiting.pop()!;
        const vector = await member.embed(texts[index]!);
        if (vector) vectors[index] = vector;
        else waiting.push(index);
      }
    };

    this.#jobs += 1;
    this.#cancelEnd?.();
    try {
      while (this.#members.length < workers) this.#members.push(this.#start());
      while (waiting.length > 0) {
        signal.throwIfAborted();
        const ready = this.#members.filter((member) => member.ready).slice(0, workers);
        if (ready.length > 0) {
          await Promise.all(ready.map(work));
        } else {
          const index = waiting.pop()!;
          vectors[index] = await embedHere(texts[index]!);
        }
      }
      return vectors;
    } finally {
      if (--this.#jobs === 0) this.#cancelEnd = later(LINGER_MS, () => this.#end());
    }
  }

  #end(): void {
    this.#forget();
    for (const member of this.#members) member.end();
  }
}

/** One worker. Any fault ends it. */
class Member {
  ready = false;
  #worker: ReturnType<Threads["spawn"]> | undefined;
  #channel: Channel<PoolCalls, { ready(): Promise<void> }> | undefined;
  readonly #giveUps = new Set<() => void>();

  constructor(threads: Threads, source: ModelSource, id: string | undefined) {
    try {
      this.#worker = threads.spawn(this.end);
      // The worker speaks first, once it listens.
      const loaded = (found: string) => (id && found !== id ? this.end() : (this.ready = !!this.#worker));
      const load = () => this.#channel!.call("load", source).then(loaded, this.end);
      this.#channel = new Channel(this.#worker, { ready: async () => void load() });
    } catch {
      // This host allows no workers.
    }
  }

  /** Gives `undefined` if the worker ends first. */
  embed(text: string): Promise<Uint8Array | undefined> {
    let giveUp!: () => void;
    const cancel = later(SILENCE_MS, this.end);
    return new Promise<Uint8Array | undefined>((resolve) => {
      this.#giveUps.add((giveUp = () => resolve(undefined)));
      this.#channel!.call("embed", text).then(resolve, this.end);
    }).finally(() => {
      cancel();
      this.#giveUps.delete(giveUp);
    });
  }

  readonly end = (): void => {
    this.ready = false;
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const giveUp of this.#giveUps) giveUp();
  };
}
