// An open memory in the engine's thread. Most ops go straight to the engine; the few here need the host too.

import { encodeArguments } from "../arguments.js";
import { MemoryError } from "../error.js";
import { changeBy, changeFrom, NO_RECORDS, type Notice } from "../events.js";
import type { Need } from "../generated/types.js";
import type { Connection, Stats } from "../memory.js";
import { Background, type BackgroundParts } from "../jobs/background.js";
import { Embedding, type Surroundings } from "../jobs/embedding.js";
import { keepingAlive } from "../jobs/waiting.js";
import type { Settings } from "../options.js";
import type { Storage } from "../store/store.js";
import { Syncing } from "../sync/syncing.js";
import type { App } from "./app.js";
import type { Engine } from "./engine.js";
import type { Written } from "./platform.js";

/** What sees to the background work. */
export type Schedule = Pick<Background, "wake" | "idle" | "flush" | "finish" | "finished" | "stopped">;

interface Parts {
  engine: Engine;
  settings: Settings;
  app: App;
  platform: Surroundings["platform"];
  storage: Pick<Storage, "persisted">;
  /** For a host where timers do not last. */
  schedule?: (parts: BackgroundParts) => Schedule;
}

/** How a command's answer begins when it is no result yet. */
const NEED = '{"need":';
/** A server's dialect, and the room that its model needs for thought, are found in fewer tries. */
const MOST_CALLS = 10;

export class LocalConnection implements Connection {
  readonly #app: App;
  readonly #engine: Engine;
  readonly #storage: Parts["storage"];
  readonly #embedding: Embedding | undefined;
  readonly #background: Schedule;
  readonly #syncing: Syncing | undefined;
  readonly #tell: (notice: Notice) => void;
  readonly #calls = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  /** The app has seen `close` resolve, so it hears of nothing more. */
  #silent = false;
  /** The calls of `idle`, `flush` and `sync` that have not ended. */
  #waiters = 0;

  constructor({ engine, settings, app, platform, storage, schedule = (parts) => new Background(parts) }: Parts) {
    const { signal } = this.#closing;
    this.#tell = (notice) => {
      if (notice.type === "change") this.#syncing?.wake();
      if (!this.#silent) app.tell(notice).catch(() => {});
    };
    const shared = { engine, app, platform, signal, tell: this.#tell };
    this.#app = app;
    this.#engine = engine;
    this.#storage = storage;
    this.#embedding = settings.embedder
      ? new Embedding(settings.embedder, settings.embeddingWorkers, shared)
      : undefined;
    this.#background = schedule({
      ...shared,
      embedding: this.#embedding,
      hasLlm: settings.llm !== undefined,
      idleMs: settings.idleMs,
      callsInFlight: () => Promise.allSettled(this.#calls),
    });
    this.#syncing = settings.syncs ? new Syncing({ ...shared, onArrival: () => this.#background.wake() }) : undefined;
  }

  async call(op: string, args: string): Promise<string> {
    if (op === "sync" && !this.#syncing) {
      throw new MemoryError("not_configured", "This memory has no relay. Open it with `key` and `sync`.");
    }
    if (op === "idle" || op === "flush" || op === "sync") {
      this.#waiters++;
      // So that `add(…); await idle()` covers that add, awaited or not.
      await Promise.allSettled(this.#calls);
      await (op === "sync" ? this.#syncing!.sync() : this.#background[op]()).finally(() => this.#waiters--);
      return "null";
    }
    if (op === "abort") {
      this.#closing.abort();
      return "null";
    }
    if (op === "finish") {
      await Promise.allSettled(this.#calls);
      // To close a memory during `idle`, `flush` or `sync` is to cancel their work.
      if (this.#waiters > 0) return '"finished"';
      const outcome = await this.#background.finish();
      const isSent = (await this.#syncing?.finish(this.#background.finished())) ?? true;
      return JSON.stringify(isSent ? outcome : "unfinished");
    }
    const call = op === "stats" ? this.#stats() : this.#answer(op, args);
    this.#calls.add(call);
    return call.finally(() => this.#calls.delete(call));
  }

  writtenElsewhere(written: Written): void {
    if (written === "records") void this.committedElsewhere();
    else this.#background.wake();
  }

  /** The engine finds out what the commits held. */
  async committedElsewhere(): Promise<void> {
    const { json } = await this.#engine.run("changedElsewhere").catch(() => ({ json: "{}" }));
    if (json !== "null") this.#tell(changeFrom("elsewhere", json));
    this.#background.wake();
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#calls);
    this.#silent = true;
    await this.#background.finished();
    await this.#syncing?.finished();
    this.#closing.abort();
    await Promise.all([this.#background.stopped(), this.#syncing?.stopped()]);
    await this.#engine.close();
  }

  /** Runs a command again and again, each time with what it says it needs, until it has a result. */
  async #answer(op: string, args: string): Promise<string> {
    const given: { embedded?: string[]; answer?: object } = {};
    let [json, calls] = [await this.#run(op, args), 0];
    let vectors: Uint8Array | undefined;
    while (json.startsWith(NEED)) {
      const { need } = JSON.parse(json) as { need: Need };
      const embedding = this.#embedding!;
      if (need.type === "reply") {
        const reply = calls++ < MOST_CALLS ? await keepingAlive(this.#app.callLlm(need.call)) : undefined;
        given.answer = JSON.parse(encodeArguments({ ticket: need.ticket, reply })) as object;
      } else if (need.type === "vectors") {
        vectors = (await embedding.readySoon()) ? await embedding.embedQuery(need.texts) : undefined;
        if (!vectors && need.required) throw embedding.failure;
        given.embedded = vectors ? need.texts : [];
      } else if (need.required) {
        await keepingAlive(embedding.loaded());
      } else if (!(await embedding.readySoon())) {
        given.embedded = [];
      }
      json = await this.#run(op, JSON.stringify({ ...JSON.parse(args), ...given }), vectors);
    }
    return json;
  }

  async #run(op: string, args: string, data?: Uint8Array): Promise<string> {
    const { json, changed, records = NO_RECORDS } = await this.#engine.run(op, args, data);
    if (changed) {
      this.#engine.announce("records");
      this.#background.wake();
      this.#tell(changeBy(op, JSON.parse(records)));
    }
    return json;
  }

  async #stats(): Promise<string> {
    await this.#embedding?.readySoon();
    const stats = await this.#engine.ask<Stats>("stats");
    const failure = this.#embedding?.failure;
    if (failure) stats.errors.push({ source: "embedder", code: failure.code, message: failure.message });
    if (this.#storage.persisted) stats.persisted = await this.#storage.persisted();
    if (this.#syncing) stats.sync = await this.#syncing.status();
    return JSON.stringify(stats);
  }
}
