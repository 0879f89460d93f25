// One memory's embedder: loading it, telling the engine which it is, and turning texts into vectors.

import { type MemoryError, toMemoryError } from "../error.js";
import type { Notice, Progress } from "../events.js";
import type { App } from "../host/app.js";
import type { Engine } from "../host/engine.js";
import type { Platform } from "../host/platform.js";
import type { EmbedKind } from "../model/embedder.js";
import type { Settings } from "../options.js";
import { Batches, Unanswered } from "./batches.js";
import type { PoolJob } from "./pool.js";
import { Retry } from "./retry.js";
import { packVectors } from "./vectors.js";
import { keepingAlive, later } from "./waiting.js";

export interface Surroundings {
  engine: Engine;
  app: App;
  platform: Pick<Platform, "loadModel" | "buildGraph" | "embedInPool" | "nextTask">;
  /** Aborts when the memory closes. */
  signal: AbortSignal;
  tell: (notice: Notice) => void;
}

type Source = Exclude<Settings["embedder"], false>;
type Embed = (texts: string[], kind: EmbedKind) => Promise<Uint8Array>;

/** How long an app's embedder may take before a search goes on with keywords, or a batch counts as failed. */
const QUERY_TIMEOUT_MS = 10_000;
const BATCH_TIMEOUT_MS = 300_000;
/** A model whose files are wrong costs a whole download at each try. */
const LONGEST_PAUSE_IF_INVALID_MS = 3_600_000;

/** The vectors of a job's texts, but for those that the embedder refused. */
export interface Passages {
  data: Uint8Array;
  refused?: number[];
  /** The embedder kept failing, so the rest of the texts were not tried. */
  gaveUp?: boolean;
}

export class Embedding {
  /** When to offer the embedder the texts that it has refused. */
  refusals = new Retry();
  #failure: MemoryError | undefined;
  #refusal: MemoryError | undefined;
  readonly #source: Source;
  readonly #workers: number | undefined;
  readonly #around: Surroundings;
  #embed: Embed | undefined;
  /** The id of the built-in model that was loaded. */
  #id: string | undefined;
  readonly #batches = new Batches();
  readonly #loads = new Retry();
  readonly #cancelLoad = new AbortController();
  #loadsToTheEnd = false;
  #loading!: Promise<void>;
  /** Settles when loading ends, or turns out to need the network. */
  #loadedOrDownloading!: Promise<void>;

  constructor(source: Source, workers: number | undefined, around: Surroundings) {
    this.#source = source;
    this.#workers = workers;
    this.#around = around;
    around.signal.addEventListener("abort", () => this.#loadsToTheEnd || this.#cancelLoad.abort());
    this.#load();
  }

  /** Rejects with the reason if the model did not load. */
  loaded(): Promise<void> {
    return this.#loading;
  }

  get builtIn(): boolean {
    return !isOwn(this.#source);
  }

  /** Why there are no new vectors, or none for some texts. */
  get failure(): MemoryError | undefined {
    return this.#failure ?? this.#refusal;
  }

  get failedToLoad(): boolean {
    return this.#loads.inMs !== undefined;
  }

  /** When a model that did not load will be tried again. */
  get loadsInMs(): number | undefined {
    return this.#loads.inMs;
  }

  /** No text waits for its vector. */
  caughtUp(): void {
    [this.#refusal, this.refusals] = [undefined, new Retry()];
  }

  /** Lets a download outlive the memory. Otherwise one that is opened for each request would never get its model. */
  loadToTheEnd(): void {
    this.#loadsToTheEnd = true;
  }

  /** Loads the model again if it failed and its pause is over, or else `now`. */
  retryLoading({ now = true } = {}): void {
    if (now) this.#loads.hurry();
    if (this.#loads.take()) this.#load();
  }

  /** Whether a query can be embedded. Waits for a model on disk or in the cache, never for a download. */
  async readySoon(): Promise<boolean> {
    await this.#loadedOrDownloading;
    return this.#embed !== undefined;
  }

  /** The vectors of a query, or `undefined` if the embedder fails. */
  embedQuery(texts: string[]): Promise<Uint8Array | undefined> {
    const embed = (batch: string[]) => this.#within(QUERY_TIMEOUT_MS, batch, "query");
    return keepingAlive(this.#batches.embed(texts, embed, 1)).then(
      ({ pieces, gaveUp }) => (gaveUp ? undefined : joined(pieces)),
      () => undefined,
    );
  }

  /** The built-in model blocks this thread, so it gives way before each passage. An app's takes batches. */
  async embedPassages(
    { texts, pending }: Pick<PoolJob, "texts" | "pending">,
    giveWay: () => Promise<void>,
  ): Promise<Passages> {
    const [source, { platform, signal }] = [this.#source, this.#around];
    const embed = async (batch: string[]) => {
      await giveWay();
      signal.throwIfAborted();
      return this.#within(BATCH_TIMEOUT_MS, batch, "passage");
    };
    const embedHere = (text: string) => embed([text]);
    const job = { texts, pending, workers: this.#workers, id: this.#id, signal, embedHere };
    const pooled = isOwn(source) ? undefined : platform.embedInPool?.(source, job);
    if (pooled) return { data: joined(await pooled) };
    if (this.builtIn) {
      const parts: Uint8Array[] = [];
      for (const text of texts) parts.push(await embedHere(text));
      return { data: joined(parts) };
    }
    const { pieces, refused, error, gaveUp } = await this.#batches.embed(texts, embed);
    signal.throwIfAborted();
    if (refused.length > 0) {
      this.#refusal = error as MemoryError;
      this.refusals.plan();
    }
    return { data: joined(pieces), refused, gaveUp };
  }

  async #within(ms: number, texts: string[], kind: EmbedKind): Promise<Uint8Array> {
    let cancel!: () => void;
    const timeout = new Promise<never>((_, reject) => {
      const message = `The embedder did not answer within ${ms / 1000} s. Check it, then call idle().`;
      cancel = later(ms, () => reject(new Unanswered("embedder_failed", message)));
    });
    try {
      const vectors = await Promise.race([this.#embed!(texts, kind), timeout]);
      this.#failure = undefined;
      return vectors;
    } catch (thrown) {
      throw (this.#failure = toMemoryError(thrown, "embedder_failed", "The embedder failed"));
    } finally {
      cancel();
    }
  }

  #load(): void {
    this.#loadedOrDownloading = new Promise((resolve) => {
      this.#loading = this.#connect(resolve).then(
        () => (this.#failure = undefined),
        (thrown: unknown) => {
          this.#failure = toMemoryError(thrown, "model_unavailable", "The model did not load");
          this.#loads.plan(this.#failure.code === "model_invalid" ? LONGEST_PAUSE_IF_INVALID_MS : undefined);
          throw this.#failure;
        },
      );
      this.#loading.then(resolve, () => resolve());
    });
  }

  async #connect(onDownload: () => void): Promise<void> {
    const { engine, app, platform, tell } = this.#around;
    const source = this.#source;
    if (isOwn(source)) {
      await engine.ask("useEmbedder", source);
      this.#embed = (texts, kind) => app.embed({ texts, kind });
      return;
    }
    const onProgress = (event: Progress) => tell({ type: "progress", event });
    const model = await platform.loadModel(source, { onProgress, onDownload, signal: this.#cancelLoad.signal });
    const { id, dimensions, scripts, baseline } = model;
    await engine.ask("useEmbedder", { id, dimensions, scripts, baseline });
    this.#id = id;
    this.#embed = async (texts, kind) => packVectors(await model.embed(texts, { kind }), texts.length, dimensions);
  }
}

export function isOwn(source: Settings["embedder"]): source is Extract<Source, { id: string }> {
  return typeof source === "object" && "id" in source;
}

function joined(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
