// One memory's background work: pulls jobs from the engine in three lanes, performs them and hands them back.

import { encodeArguments } from "../arguments.js";
import { MemoryError } from "../error.js";
import type { LlmReply, NextJob, Stats } from "../generated/types.js";
import type { Embedding, Surroundings } from "./embedding.js";
import { Lane } from "./lane.js";
import type { Turn } from "./lane.js";
import { keepingAlive, later, unlessAborted } from "./waiting.js";

type LaneName = "embed" | "llm" | "graph";
type Job = Extract<NextJob, { status: LaneName }>;

interface Parts extends Surroundings {
  embedding: Embedding | undefined;
  hasLlm: boolean;
  /** Resolves when the callers' present calls have ended. */
  callsInFlight(): Promise<unknown>;
}

const RENEW_MS = 2000;
const PROGRESS_MS = 100;

export class Background {
  readonly #parts: Parts;
  readonly #lanes: Partial<Record<LaneName, Lane>> = {};
  #canBuildGraphs = true;
  /** Passages embedded since the backlog was last empty, and when that was last reported. */
  #indexed = 0;
  #reportedAt = -Infinity;

  constructor(parts: Parts) {
    this.#parts = parts;
    const { embedding, hasLlm, platform, signal, app } = parts;
    if (embedding) {
      this.#lanes.embed = new Lane(() => this.#embedTurn(embedding), signal);
      if (platform.buildGraph) this.#lanes.graph = new Lane(() => this.#graphTurn(), signal);
    }
    if (hasLlm) {
      const vectors = () => embedding !== undefined && embedding.failure === undefined;
      this.#lanes.llm = new Lane((flush) => this.#turn("llm", { flush, vectors: vectors() }), signal);
      signal.addEventListener("abort", () => void app.abortLlm().catch(() => {}));
    }
  }

  wake(except?: LaneName): void {
    for (const [name, lane] of Object.entries(this.#lanes)) if (name !== except) lane.wake();
  }

  async idle(): Promise<void> {
    this.#parts.embedding?.retryLoading();
    // With no lane to ask the engine, nothing else would notice a store that has gone.
    if (!this.#lanes.embed) await this.#parts.engine.run("open");
    await keepingAlive(this.#drainIndexes());
  }

  /** The LLM's work is done even when there can be no vectors. */
  async flush(): Promise<void> {
    const outcomes = await keepingAlive(Promise.allSettled([this.idle(), this.#lanes.llm?.drain()]));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    if (this.#lanes.llm) await keepingAlive(this.#drainIndexes());
  }

  async stopped(): Promise<void> {
    await Promise.all(Object.values(this.#lanes).map((lane) => lane.stopped));
  }

  async #drainIndexes(): Promise<void> {
    await this.#lanes.embed?.drain();
    await this.#lanes.graph?.drain();
  }

  async #embedTurn(embedding: Embedding): Promise<Turn> {
    try {
      await unlessAborted(embedding.loaded(), this.#parts.signal);
      const turn = await this.#turn("embed");
      if (turn.status === "worked" || turn.status === "idle") await this.#reportIndexing(turn.status === "idle");
      return turn;
    } catch (error) {
      // The LLM's lane may be waiting for vectors that will not come.
      this.#lanes.llm?.wake();
      if (embedding.failedToLoad) return { status: "blocked", error: embedding.failure! };
      throw error;
    }
  }

  /** Without a second thread there are no graphs, and the engine scans vectors exactly. */
  async #graphTurn(): Promise<Turn> {
    try {
      if (this.#canBuildGraphs) return await this.#turn("graph");
    } catch (error) {
      if ((error as MemoryError).code !== "unsupported") throw error;
      this.#canBuildGraphs = false;
    }
    return { status: "idle" };
  }

  async #turn(lane: LaneName, options: object = {}): Promise<Turn> {
    const { engine, signal } = this.#parts;
    const next = await engine.run("nextJob", JSON.stringify({ lane, ...options }));
    const job = JSON.parse(next.json) as NextJob;
    if (job.status === "idle" || job.status === "wait") return job;
    if (job.status === "blocked") return { ...job, error: new MemoryError(job.error.code, job.error.message) };

    let cancelRenewal: () => void;
    const renewLater = () => {
      cancelRenewal = later(RENEW_MS, () => {
        // If the lease is lost, the engine refuses the result.
        engine.ask("renewJob", { lane }).catch(() => {});
        renewLater();
      });
    };
    renewLater();
    try {
      signal.throwIfAborted();
      const { reply, data } = await unlessAborted(this.#perform(job, next.data), signal).finally(() => cancelRenewal());
      await engine.run("finishJob", encodeArguments({ lane, reply }), data);
    } catch (error) {
      cancelRenewal!();
      // If this fails too, the lease runs out by itself.
      await engine.ask("dropJob", { lane }).catch(() => {});
      throw error;
    }
    if (job.status === "embed") this.#indexed += job.texts.length;
    engine.announce();
    this.wake(lane);
    return { status: "worked" };
  }

  async #perform(job: Job, input: Uint8Array): Promise<{ reply?: LlmReply; data?: Uint8Array }> {
    const { app, embedding, platform, signal, callsInFlight } = this.#parts;
    switch (job.status) {
      case "embed":
        return {
          data: await embedding!.embedPassages(job.texts, async () => {
            await platform.nextTask();
            await callsInFlight();
          }),
        };
      case "graph":
        return { data: await platform.buildGraph!(input, signal) };
      case "llm":
        return { reply: await app.callLlm(job.call) };
    }
  }

  async #reportIndexing(finished: boolean): Promise<void> {
    const { engine, report } = this.#parts;
    const done = this.#indexed;
    if (finished) this.#indexed = 0;
    if (!report || done === 0) return;
    if (finished) return report({ stage: "index", done, total: done });
    if (performance.now() - this.#reportedAt < PROGRESS_MS) return;
    const left = (await engine.ask<Stats>("stats")).pending.passages;
    this.#reportedAt = performance.now();
    if (left > 0) report({ stage: "index", done, total: done + left });
  }
}
