// One memory's background work: pulls jobs from the engine in lanes, performs them and hands them back.

import { encodeArguments } from "../arguments.js";
import { MemoryError } from "../error.js";
import { changeFrom, NO_RECORDS } from "../events.js";
import type { Due, Failure, LlmReply, NextJob, Stats } from "../generated/types.js";
import type { Output } from "../host/engine.js";
import type { Embedding, Passages, Surroundings } from "./embedding.js";
import { Lane } from "./lane.js";
import type { Turn } from "./lane.js";
import type { CallFailure } from "./llm-call.js";
import { Tally } from "./tally.js";
import { every, keepingAlive, later, unlessAborted } from "./waiting.js";

type LaneName = "embed" | "llm" | "graph" | "snapshot" | "consolidate";
type Job = Extract<NextJob, { status: LaneName }>;

export interface BackgroundParts extends Surroundings {
  embedding: Embedding | undefined;
  hasLlm: boolean;
  idleMs: number | undefined;
  /** Resolves when the callers' present calls have ended. */
  callsInFlight(): Promise<unknown>;
}

const RENEW_MS = 2000;
/** How long `close` waits for background work. It is enough for the vectors of a turn on a busy machine. */
const FINISH_MS = 2000;

export class Background {
  readonly #parts: BackgroundParts;
  readonly #lanes: Partial<Record<LaneName, Lane>> = {};
  /** Ends the lanes, each after its present turn. Only the memory's own signal also aborts that turn. */
  readonly #ending = new AbortController();
  #lastWork: Promise<void> | undefined;
  /** Nothing is consolidated before then. It is on the clock of `performance`, which is never set back. */
  #quietUntil = 0;
  /** Why the last call got no reply, in the words of `fetch` or of the app's own function. */
  #lastLlmFailure: string | undefined;
  #canBuildGraphs = true;
  #embeddingStuck = false;
  /** The lanes that may hold a lease: the engine keeps one from a job until the lane next has none. */
  readonly #leased = new Set<LaneName>();
  readonly #indexing = this.#tally("index");
  readonly #deriving = this.#tally("facts");
  /** What the app was last told of each lane's trouble. It is told once, however often the lane tries again. */
  readonly #troubles = new Map<LaneName, string>();

  constructor(parts: BackgroundParts) {
    this.#parts = parts;
    const { embedding, hasLlm, idleMs, platform, signal, app } = parts;
    signal.addEventListener("abort", () => this.#ending.abort());
    this.#start("snapshot", () => this.#snapshotTurn());
    if (idleMs !== undefined) {
      this.#quietUntil = performance.now() + idleMs;
      this.#start("consolidate", () => this.#consolidateTurn(idleMs));
    }
    if (embedding) {
      this.#start("embed", () => this.#embedTurn(embedding));
      if (platform.buildGraph) this.#start("graph", () => this.#graphTurn());
    }
    if (hasLlm) {
      const vectors = () => embedding !== undefined && !this.#embeddingStuck;
      this.#start("llm", (flush) => this.#turn("llm", { flush, vectors: vectors() }));
      signal.addEventListener("abort", () => void app.abortLlm().catch(() => {}));
    }
  }

  wake(except?: LaneName): void {
    for (const [name, lane] of Object.entries(this.#lanes)) if (name !== except) lane.wake();
  }

  async idle(): Promise<void> {
    this.#parts.embedding?.retryLoading();
    this.#parts.embedding?.refusals.hurry();
    this.#embeddingStuck = false;
    await keepingAlive(this.#drainIndexes());
  }

  /** The LLM's work is done even when there can be no vectors. */
  async flush(): Promise<void> {
    const outcomes = await keepingAlive(Promise.allSettled([this.idle(), this.#lanes.llm?.drain()]));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    if (this.#lanes.llm) await keepingAlive(this.#drainIndexes());
  }

  /**
   * Does the work that is due, and waits a short while for it. Without this, a memory that is opened for each request
   * would never get to any. Work that has begun by then goes on, and `finished` tells when it has ended.
   */
  async finish(): Promise<"finished" | "unfinished"> {
    const { engine, embedding } = this.#parts;
    this.#ending.abort();
    const { pending } = await engine.ask<Stats>("stats");
    const canEmbed = pending.embed + pending.llm > 0 && (await keepingAlive(embedding?.readySoon())) === true;
    if (pending.embed > 0) embedding?.loadToTheEnd();
    let inTime = true;
    this.#lastWork = this.#doLastWork(canEmbed, () => inTime);
    return keepingAlive(
      new Promise((resolve) => {
        const cancel = later(FINISH_MS, () => ((inTime = false), resolve("unfinished")));
        void this.#lastWork!.then(() => (cancel(), resolve("finished")));
      }),
    );
  }

  async finished(): Promise<void> {
    await this.#lastWork;
  }

  async stopped(): Promise<void> {
    await Promise.all(Object.values(this.#lanes).map((lane) => lane.stopped));
    for (const lane of this.#leased) await this.#release(lane);
  }

  /** Each lane gets at least one turn, however late it is, so that none starves. */
  async #doLastWork(canEmbed: boolean, inTime: () => boolean): Promise<void> {
    const { engine, idleMs } = this.#parts;
    const worked = async (name: LaneName, turn: () => Promise<Turn>) => {
      if (!this.#lanes[name]) return false;
      await this.#lanes[name].stopped;
      if (this.#parts.signal.aborted) return false;
      // What fails now is tried again at the next open.
      return (await turn().catch(() => {}))?.status === "worked";
    };
    const embed = async () => canEmbed && worked("embed", () => this.#turn("embed"));

    await worked("consolidate", async () => {
      this.#written("consolidate", await engine.run("consolidateIfIdle", JSON.stringify({ idleMs, closing: true })));
      return { status: "idle" };
    });
    while ((await embed()) && inTime());
    while ((await worked("snapshot", () => this.#snapshotTurn())) && inTime());
    // Facts are decided on once they have vectors. Only the first call may be a new extraction when the time is up.
    for (let first = true; ; first = false) {
      const ask = async () => {
        const vectors = canEmbed && !this.#parts.embedding!.failure;
        if (vectors && (await engine.ask<Stats>("stats")).pending.llm > 0) await embed();
        return this.#turn("llm", { closing: !first && !inTime(), vectors });
      };
      if (!(await worked("llm", ask))) break;
    }
    await worked("graph", () => this.#graphTurn());
    await this.#lanes.embed?.stopped;
  }

  #start(lane: LaneName, turn: (awaited: boolean) => Promise<Turn>): void {
    this.#lanes[lane] = new Lane(turn, (error) => this.#reportTrouble(lane, error), this.#ending.signal);
  }

  async #drainIndexes(): Promise<void> {
    await this.#lanes.embed?.drain();
    await this.#lanes.graph?.drain();
    await this.#lanes.snapshot?.drain();
  }

  async #embedTurn(embedding: Embedding): Promise<Turn> {
    try {
      embedding.retryLoading({ now: false });
      await unlessAborted(embedding.loaded(), this.#ending.signal);
      const turn = await this.#turn("embed", { flush: embedding.refusals.take() });
      this.#noteStuck(turn.status === "blocked");
      if (turn.status === "idle") {
        this.#indexing.note(0);
        embedding.caughtUp();
      }
      const onlyRefusedAreLeft = turn.status === "blocked" && turn.error.code === "embedder_failed";
      return onlyRefusedAreLeft ? { ...turn, error: embedding.failure!, ms: embedding.refusals.inMs } : turn;
    } catch (error) {
      this.#noteStuck(true);
      if (embedding.failedToLoad) return { status: "blocked", error: embedding.failure!, ms: embedding.loadsInMs };
      throw error;
    }
  }

  /** The LLM's lane must not wait for vectors that will not come. */
  #noteStuck(stuck: boolean): void {
    if (stuck && !this.#embeddingStuck) this.#lanes.llm?.wake();
    this.#embeddingStuck = stuck;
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

  /** The engine makes a snapshot by itself, and blocks the thread meanwhile, so callers go first. */
  async #snapshotTurn(): Promise<Turn> {
    const { engine, platform, callsInFlight } = this.#parts;
    await callsInFlight();
    if (!(await engine.ask<boolean>("snapshot"))) return { status: "idle" };
    await platform.nextTask();
    return { status: "worked" };
  }

  /** Nobody drains this lane. A write only puts its time off, so until then the engine is not asked. */
  async #consolidateTurn(idleMs: number): Promise<Turn> {
    const left = this.#quietUntil - performance.now();
    if (left > 0) return { status: "wait", ms: Math.ceil(left) };
    const output = await this.#parts.engine.run("consolidateIfIdle", JSON.stringify({ idleMs }));
    this.#troubles.delete("consolidate");
    this.#written("consolidate", output);
    if (output.changed) this.wake("consolidate");
    const { ms } = JSON.parse(output.json) as Due;
    if (ms === undefined) return { status: "idle" };
    this.#quietUntil = performance.now() + ms;
    return { status: "wait", ms };
  }

  async #turn(lane: LaneName, options: object = {}): Promise<Turn> {
    const { engine, signal } = this.#parts;
    const next = await engine.run("nextJob", JSON.stringify({ lane, ...options }));
    const job = JSON.parse(next.json) as NextJob;
    this.#leased.delete(lane);
    // Facts that need no call are decided on the way to the next job.
    this.#written(lane, next);
    if (job.status === "idle") {
      this.#troubles.delete(lane);
      if (lane === "llm") this.#deriving.note(0);
    }
    if (job.status === "idle" || job.status === "wait") return job;
    if (job.status === "blocked") {
      const cause = lane === "llm" && this.#lastLlmFailure;
      return { ...job, error: new MemoryError(job.error.code, job.error.message, cause ? { cause } : undefined) };
    }

    this.#leased.add(lane);
    // If a renewal fails and the lease is lost, the engine refuses the result.
    const stopRenewing = every(RENEW_MS, () => {
      // An app's embedder may hang for minutes, and a memory that has closed must not keep the open ones waiting.
      if (lane === "embed" && this.#ending.signal.aborted && !this.#parts.embedding!.builtIn) return;
      engine.ask("renewJob", { lane }).catch(() => {});
    });
    try {
      signal.throwIfAborted();
      const before = lane === "llm" ? await engine.ask<Stats>("stats") : undefined;
      if (before) this.#deriving.note(before.pending.llm);
      const made = await unlessAborted(this.#perform(job, next.data), signal).finally(stopRenewing);
      const { reply, data, refused, gaveUp } = made;
      this.#written(lane, await engine.run("finishJob", encodeArguments({ lane, reply, refused }), data));
      if (gaveUp) throw this.#parts.embedding!.failure;
      if (before) this.#reviewCall(before, await engine.ask<Stats>("stats"));
      else if (!this.#parts.embedding?.failure) this.#troubles.delete(lane);
    } catch (error) {
      stopRenewing();
      await this.#release(lane);
      throw error;
    }
    this.wake(lane);
    return { status: "worked" };
  }

  async #perform(job: Job, input: Uint8Array): Promise<{ reply?: LlmReply } & Partial<Passages>> {
    const { app, embedding, platform, signal, callsInFlight } = this.#parts;
    switch (job.status) {
      case "embed":
        this.#indexing.note(job.pending);
        return embedding!.embedPassages(job, async () => {
          await platform.nextTask();
          await callsInFlight();
        });
      case "graph":
        return { data: await platform.buildGraph!(input, signal) };
      case "llm": {
        const reply = await app.callLlm(job.call);
        this.#lastLlmFailure = reply.type === "failure" ? (reply as CallFailure).message : undefined;
        return { reply };
      }
    }
  }

  async #release(lane: LaneName): Promise<void> {
    this.#leased.delete(lane);
    // If this fails, the lease runs out by itself.
    await this.#parts.engine.ask("dropJob", { lane }).catch(() => {});
  }

  #written(lane: LaneName, { changed, records = NO_RECORDS }: Output): void {
    if (!changed) return;
    const hasRecords = lane === "llm" || lane === "consolidate";
    this.#parts.engine.announce(hasRecords ? "records" : "indexes");
    if (hasRecords) this.#parts.tell(changeFrom("background", records));
  }

  /** A job that is given up does not stop its lane, so only the counts show it. */
  #reviewCall(before: Stats, after: Stats): void {
    const errors = after.errors.filter(({ source }) => source === "llm");
    const givenUp = after.failed > before.failed ? errors.at(-1) : undefined;
    const lasts = errors.some(({ message }) => message === this.#troubles.get("llm"));
    if (givenUp || !lasts) this.#troubles.delete("llm");
    if (givenUp) this.#reportTrouble("llm", givenUp);
  }

  #reportTrouble(lane: LaneName, { code, message }: Failure): void {
    const isNews = ![...this.#troubles.values()].includes(message);
    this.#troubles.set(lane, message);
    if (isNews) this.#parts.tell({ type: "error", event: { code, message } });
  }

  #tally(stage: "index" | "facts"): Tally {
    return new Tally((count) => this.#parts.tell({ type: "progress", event: { stage, ...count } }));
  }
}
