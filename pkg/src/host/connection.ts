// An open memory in the engine's thread. Most ops go straight to the engine; the few here need the host too.

import { encodeArguments } from "../arguments.js";
import type { Notice } from "../events.js";
import type { WindowStep } from "../generated/types.js";
import type { Connection, Stats } from "../memory.js";
import { Background, type BackgroundParts } from "../jobs/background.js";
import { Embedding, type Surroundings } from "../jobs/embedding.js";
import { keepingAlive } from "../jobs/waiting.js";
import type { Settings } from "../options.js";
import type { Storage } from "../store/store.js";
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

/** How a step that holds the window begins. Cutting it out spares reading and writing a long text again. */
const WINDOW = '{"window":';
/** A server's dialect, and the room that its model needs for thought, are found in fewer tries. */
const MOST_CALLS = 10;

export class LocalConnection implements Connection {
  readonly #app: App;
  readonly #engine: Engine;
  readonly #storage: Parts["storage"];
  readonly #embedding: Embedding | undefined;
  readonly #background: Schedule;
  readonly #tell: (notice: Notice) => void;
  readonly #calls = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  /** The app has seen `close` resolve, so it hears of nothing more. */
  #silent = false;
  /** The calls of `idle` and `flush` that have not ended. */
  #waiters = 0;

  constructor({ engine, settings, app, platform, storage, schedule = (parts) => new Background(parts) }: Parts) {
    const { signal } = this.#closing;
    this.#tell = (notice) => void (this.#silent || app.tell(notice).catch(() => {}));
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
  }

  async call(op: string, args: string): Promise<string> {
    if (op === "idle" || op === "flush") {
      this.#waiters++;
      // So that `add(…); await idle()` covers that add, awaited or not.
      await Promise.allSettled(this.#calls);
      await this.#background[op]().finally(() => this.#waiters--);
      return "null";
    }
    if (op === "abort") {
      this.#closing.abort();
      return "null";
    }
    if (op === "finish") {
      await Promise.allSettled(this.#calls);
      // To close a memory during `idle` or `flush` is to cancel their work.
      return JSON.stringify(this.#waiters > 0 ? "finished" : await this.#background.finish());
    }
    const call = this.#begin(op, args);
    this.#calls.add(call);
    return call.finally(() => this.#calls.delete(call));
  }

  writtenElsewhere(written: Written): void {
    if (written === "records") this.#tell({ type: "change", event: { origin: "elsewhere" } });
    this.#background.wake();
  }

  /** For a store that can tell only that there was a commit. The engine finds out what it held. */
  async committedElsewhere(): Promise<void> {
    const changed = await this.#engine.ask<boolean>("changedElsewhere").catch(() => true);
    this.writtenElsewhere(changed ? "records" : "indexes");
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#calls);
    this.#silent = true;
    await this.#background.finished();
    this.#closing.abort();
    await this.#background.stopped();
    await this.#engine.close();
  }

  #begin(op: string, args: string): Promise<string> {
    if (op === "search" || op === "context" || op === "why") return this.#recall(op, args);
    if (op === "window") return this.#window(args);
    if (op === "nearest") return this.#nearest(args);
    return op === "stats" ? this.#stats() : this.#run(op, args);
  }

  async #run(op: string, args: string, data?: Uint8Array): Promise<string> {
    const { json, changed } = await this.#engine.run(op, args, data);
    if (changed) {
      this.#engine.announce("records");
      this.#background.wake();
      this.#tell({ type: "change", event: { origin: "call", method: op } });
    }
    return json;
  }

  async #recall(op: string, args: string): Promise<string> {
    if (!(await this.#embedding?.readySoon())) return this.#run(op, args);
    const parsed = JSON.parse(args) as { query: unknown; options?: unknown };
    const { query, options } = parsed;
    // If the query is at fault, the search itself says so. If the embedder is, keywords still work.
    const embedded = await this.#engine.ask<string[]>("queryTexts", { query, options }).catch(() => []);
    const vectors = embedded.length > 0 ? await this.#embedding!.embedQuery(embedded) : undefined;
    return vectors ? this.#run(op, JSON.stringify({ ...parsed, embedded }), vectors) : this.#run(op, args);
  }

  /** It has no keywords to fall back on, so it waits for the model. */
  async #nearest(args: string): Promise<string> {
    const { text } = JSON.parse(args) as { text?: unknown };
    if (!this.#embedding || typeof text !== "string" || !text.trim()) return this.#run("nearest", args);
    await keepingAlive(this.#embedding.loaded());
    const vector = await this.#embedding.embedQuery([text]);
    if (!vector) throw this.#embedding.failure;
    return this.#run("nearest", args, vector);
  }

  /** The engine says what it needs, vectors or a summary, and the command runs again with that. */
  async #window(args: string): Promise<string> {
    const asked = { ...(JSON.parse(args) as object), embedded: (await this.#embedding?.readySoon()) ? undefined : [] };
    const given: { embedded?: string[] | undefined; answer?: object } = asked;
    let vectors: Uint8Array | undefined;
    for (let calls = 0; ;) {
      const json = await this.#run("window", JSON.stringify(given), vectors);
      const { embed, ask } = json.startsWith(WINDOW) ? ({} as WindowStep) : (JSON.parse(json) as WindowStep);
      if (embed) {
        vectors = await this.#embedding!.embedQuery(embed);
        given.embedded = vectors ? embed : [];
      } else if (ask) {
        const reply = calls++ < MOST_CALLS ? await keepingAlive(this.#app.callLlm(ask.call)) : undefined;
        given.answer = JSON.parse(encodeArguments({ ticket: ask.ticket, reply })) as object;
      } else {
        return json.slice(WINDOW.length, -1);
      }
    }
  }

  async #stats(): Promise<string> {
    await this.#embedding?.readySoon();
    const stats = await this.#engine.ask<Stats>("stats");
    const failure = this.#embedding?.failure;
    if (failure) stats.errors.push({ source: "embedder", code: failure.code, message: failure.message });
    if (this.#storage.persisted) stats.persisted = await this.#storage.persisted();
    return JSON.stringify(stats);
  }
}
