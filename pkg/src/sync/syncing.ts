// When to sync: after a write, when the relay tells of another device's, and when the network is back. The engine makes
// the requests and reads the replies.

import type { MemoryError, PlainError } from "../error.js";
import { toMemoryError } from "../error.js";
import { changeFrom, type Notice, type SyncStatus } from "../events.js";
import type { SyncStep } from "../generated/types.js";
import type { App } from "../host/app.js";
import type { Engine } from "../host/engine.js";
import { Lane, type Turn } from "../jobs/lane.js";
import { Retry } from "../jobs/retry.js";
import { keepingAlive, later, unlessAborted } from "../jobs/waiting.js";

interface Parts {
  engine: Engine;
  app: App;
  signal: AbortSignal;
  tell(this: void, notice: Notice): void;
  /** Operations have arrived. */
  onArrival(this: void): void;
}

/** The least time between two syncs that nobody waits for. A streamed reply would otherwise use up the user's rate. */
const GAP_MS = 1000;
const LONGEST_OFFLINE_PAUSE_MS = 10_000;
/** The relay counts requests by the minute. */
const RATE_WAIT_MS = 5000;
const RATE_WAITS = 15;
/** How long `close` waits for the last changes to be sent, and how long they are tried behind it. */
const FINISH_MS = 500;
const LAST_TRY_MS = 5000;

const sleep = (ms: number) => new Promise<void>((end) => later(ms, end));

export class Syncing {
  readonly #parts: Parts;
  readonly #lane: Lane;
  #status: SyncStatus = { state: "syncing", unsent: 0 };
  /** The relay may have something new. */
  #isStale = true;
  #retry = new Retry();
  /** On the clock of `performance`, which is never set back. */
  #nextAt = 0;
  /** The request that listens for other devices. It is that of the latest sync. */
  #listen: string | undefined;
  #isListening = false;
  /** Its answer, for the next sync. */
  #heard: string | undefined;
  #lastWork: Promise<unknown> | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    const { signal, app } = parts;
    this.#lane = new Lane(
      (awaited) => this.#turn(awaited),
      (error) => this.#failed(error),
      signal,
    );
    signal.addEventListener("abort", () => void app.abortRelay().catch(() => {}));
    globalThis.addEventListener?.("online", () => this.#look(), { signal });
  }

  /** There may be something to send. */
  wake(): void {
    this.#lane.wake();
  }

  sync(): Promise<void> {
    return keepingAlive(this.#lane.drain());
  }

  async status(): Promise<SyncStatus> {
    const [unsent, { state }] = [await this.#parts.engine.ask<number>("unsent"), this.#status];
    return { ...this.#status, state: state === "synced" && unsent > 0 ? "syncing" : state, unsent };
  }

  /** Sends what is left, once `writing` has ended. Returns whether that was done within a short while. */
  finish(writing: Promise<unknown>): Promise<boolean> {
    const sendRest = async () => {
      const { unsent } = await this.status();
      if (unsent > 0) await Promise.race([this.#lane.drain(), sleep(LAST_TRY_MS)]);
    };
    this.#lastWork = writing.then(sendRest).catch(() => {});
    return keepingAlive(Promise.race([this.#lastWork.then(() => true), sleep(FINISH_MS).then(() => false)]));
  }

  async finished(): Promise<void> {
    await this.#lastWork;
  }

  stopped(): Promise<void> {
    return this.#lane.stopped;
  }

  #look(): void {
    this.#isStale = true;
    this.#lane.wake();
  }

  async #turn(awaited: boolean): Promise<Turn> {
    try {
      if (!awaited) {
        const now = await this.status();
        const isDone = !this.#isStale && now.unsent === 0;
        // Another tab may have sent it.
        this.#report(isDone ? { ...now, state: "synced" } : now);
        if (isDone) return { status: "idle" };
        const ms = Math.ceil(this.#nextAt - performance.now());
        if (ms > 0) return { status: "wait", ms };
      }
      this.#isStale = false;
      await this.#exchange(awaited);
      this.#retry = new Retry();
      return { status: "idle" };
    } catch (thrown) {
      if (this.#parts.signal.aborted) throw thrown;
      const error = toMemoryError(thrown, "internal", "Syncing failed");
      [this.#isStale, this.#listen] = [true, undefined];
      this.#retry.take();
      this.#retry.plan(error.code === "network_failed" ? LONGEST_OFFLINE_PAUSE_MS : undefined);
      return { status: "blocked", error, ms: this.#retry.inMs };
    }
  }

  async #exchange(awaited: boolean): Promise<void> {
    const { engine, tell, onArrival } = this.#parts;
    const run = async (op: string, args?: string, data?: Uint8Array) => {
      const { json, changed, records } = await engine.run(op, args, data);
      if (changed) onArrival();
      if (records) {
        engine.announce("records");
        tell(changeFrom("sync", records));
      }
      return json;
    };
    const heard = this.#heard;
    this.#heard = undefined;
    if (heard) {
      this.#nextAt = performance.now() + GAP_MS;
      await run("hearRelay", "{}", new TextEncoder().encode(heard));
    }
    // Whoever waits for a sync wants what the relay has now.
    for (let begins = awaited || !heard; ; begins = false) {
      const step = JSON.parse(await run("nextSync", JSON.stringify({ begins }))) as SyncStep;
      const { request, listen, unsent, waiting, problem } = step;
      if (problem) tell({ type: "error", event: problem });
      const counts = { unsent, ...(waiting > 0 && { waiting }) };
      if (request === undefined) {
        this.#report({ state: "synced", ...counts, syncedAt: new Date().toISOString() });
        this.#listen = listen;
        return void this.#keepListening();
      }
      // Until a reply has come, a device that was offline still is.
      const { syncedAt, error } = this.#status;
      if (!begins || !error) this.#report({ state: "syncing", ...counts, ...(syncedAt && { syncedAt }) });
      this.#nextAt = performance.now() + GAP_MS;
      await run("finishSync", "{}", new TextEncoder().encode(await this.#post(request)));
    }
  }

  async #post(body: string): Promise<string> {
    const { app, signal } = this.#parts;
    for (let waits = 0; ; waits++) {
      signal.throwIfAborted();
      try {
        return await unlessAborted(app.callRelay({ body }), signal);
      } catch (thrown) {
        if ((thrown as PlainError).code !== "rate_limited" || waits === RATE_WAITS) throw thrown;
      }
      await unlessAborted(sleep(RATE_WAIT_MS), signal);
    }
  }

  /** However the request ends, the next sync finds out why, and begins another. */
  async #keepListening(): Promise<void> {
    const { app, engine, signal } = this.#parts;
    if (this.#isListening) return;
    this.#isListening = true;
    const listen = async () => {
      const body = this.#listen;
      if (!body || signal.aborted) return false;
      const reply = await unlessAborted(app.callRelay({ body, listens: true }), signal);
      const { outcome } = JSON.parse(reply) as { outcome?: unknown };
      if (outcome === "behind") this.#heard = reply;
      return outcome === "done";
    };
    // A relay that answers at once must not be asked in a tight loop.
    const isQuiet = async () => (await engine.inTurn(listen, signal).catch(() => false)) && (await sleep(GAP_MS), true);
    while (await isQuiet());
    this.#isListening = false;
    this.#look();
  }

  #failed({ code, message }: MemoryError): void {
    const [isOffline, isNews] = [code === "network_failed", this.#status.error?.message !== message];
    this.#report({ ...this.#status, state: isOffline ? "offline" : "failed", error: { code, message } });
    if (isNews && !isOffline) this.#parts.tell({ type: "error", event: { code, message } });
  }

  #report(status: SyncStatus): void {
    if (JSON.stringify(status) !== JSON.stringify(this.#status)) this.#parts.tell({ type: "sync", event: status });
    this.#status = status;
  }
}
