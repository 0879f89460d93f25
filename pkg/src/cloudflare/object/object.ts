// The Durable Object that holds one user's memory, and the relay of their devices. `../client.ts` is the way to it.

import { DurableObject } from "cloudflare:workers";
import { MemoryError, toMemoryError } from "../../error.js";
import type { Stats } from "../../generated/types.js";
import { Relay, type RelayLimits } from "../../sync/relay.js";
import type { Env } from "../env.js";
import { directoryOf, type Outcome, outcome } from "../stub.js";
import { ADDS, full, fullness, grows, onlyRemoves, type Size, type Write } from "../writes.js";
import { evict, type Need, SPARE_BYTES, withMemory } from "./cache.js";
import { type Allowance, Counters, keepingCounters, type Spent } from "./counters.js";
import { changeCredentials, type Credential, type CredentialChange } from "./credentials.js";
import { type Lane, runSlice, type Slice } from "./jobs.js";
import { pause } from "./pause.js";
import { loadEngine, Resident } from "./resident.js";
import { type ObjectSettings, readSettings } from "./settings.js";
import { ObjectStore } from "./store.js";

const ERASES: ReadonlySet<string> = new Set<Write>(["delete", "forget", "rewind", "clear", "rebuildFacts", "doctor"]);
/** The room that is set aside for a write, for each character of its arguments. */
const GROWTH = 8;
/** The stored size is brought up to date only once it is off by this much, to spare a row on most calls. */
const SIZE_STEP = 1_000_000;
/** Below this fullness, what an erasure has freed is not worth loading the index again for. */
const WEIGH_AGAIN_ABOVE = 0.5;
/** A burst of writes rings the alarm once. */
const GATHER_MS = 100;
const LONGEST_BACKOFF_MS = 3_600_000;
const MINILM_DIMENSIONS = 384;
/** In the index, a vector takes two bits a dimension. */
const DIMENSIONS_IN_A_BYTE = 4;

/** Bind it as `PURRSIST`. */
export class PurrsistMemory extends DurableObject<Env> {
  readonly #owner = Symbol();
  readonly #counters = new Counters(this.ctx.storage.kv);
  /** The slices of one lane take turns. */
  readonly #lanes: Partial<Record<Lane, Promise<unknown>>> = {};
  #parsed: ObjectSettings | undefined;
  #relay: Relay | undefined;
  #alarmAt = Infinity;

  /** @internal Runs one op of `Memory`. Arguments and result are JSON text. */
  call(user: string, op: string, args: string): Promise<Outcome<string>> {
    return outcome(() =>
      this.#use("callers", grows(op) ? args.length * GROWTH : 0, async (memory) => {
        if (grows(op) && !onlyRemoves(op, args)) await this.#refuseIfFull(memory);
        if (ADDS.has(op)) await this.#enlist(user);
        const result = await memory.connection.call(op, args);
        memory.erased ||= ERASES.has(op);
        if (op !== "stats") return result;
        const stats = JSON.parse(result) as Stats;
        const sizes = this.#sizes(memory, stats);
        if (fullness(sizes) > WEIGH_AGAIN_ABOVE) this.#weighAgainIfErased(memory);
        return JSON.stringify({ ...stats, fullness: fullness(sizes) });
      }),
    );
  }

  /** @internal One slice of `idle` or `flush`. */
  work(op: "idle" | "flush"): Promise<Outcome<"more" | "done">> {
    return outcome(async () => {
      const slices = [await this.#slice("embed", false)];
      // The LLM's work is done even when there can be no vectors.
      if (op === "flush" && (slices[0]!.error || slices[0]!.dueInMs === undefined)) {
        slices.push(await this.#slice("llm", true));
      }
      if (slices.every(({ dueInMs }) => dueInMs === undefined)) slices.push(await this.#slice("snapshot", false));
      const due = slices.find(({ error, dueInMs }) => !error && dueInMs !== undefined)?.dueInMs;
      if (due !== undefined) return pause(Math.min(due, 1000)).then(() => "more");
      const error = slices.find((slice) => slice.error)?.error;
      if (error) throw error;
      return "done";
    });
  }

  /** @internal One request of a device. It loads no engine. */
  relay(user: string, body: string, limits: RelayLimits): Promise<Outcome<string>> {
    return outcome(async () => {
      await this.#enlist(user);
      return (this.#relay ??= new Relay(new ObjectStore(this.ctx.storage, "blobs"))).answer(body, limits);
    });
  }

  /** @internal */
  spend(counter: string, amount: number, allowance: Allowance): Promise<Outcome<Spent>> {
    return outcome(async () => this.#counters.spend(counter, amount, allowance));
  }

  /** @internal */
  credentials(change: CredentialChange): Promise<Outcome<Credential[]>> {
    const { kv } = this.ctx.storage;
    return outcome(async () => changeCredentials(change, kv.get("credentials"), (all) => kv.put("credentials", all)));
  }

  /** @internal */
  erase(user: string): Promise<Outcome<null>> {
    return this.ctx.blockConcurrencyWhile(() =>
      outcome(async () => {
        evict(this.#owner);
        this.#alarmAt = Infinity;
        await keepingCounters(this.ctx.storage.kv, () => this.ctx.storage.deleteAll());
        this.#relay?.wake();
        this.#relay = undefined;
        await this.ctx.storage.deleteAlarm();
        await directoryOf(this.env)?.remove(user);
        return null;
      }),
    );
  }

  /** If the object dies in here, the runtime rings again. */
  async alarm(): Promise<void> {
    this.#alarmAt = Infinity;
    this.#plan("embed", await this.#slice("embed", false));
    this.#plan("llm", await this.#slice("llm", false));
    this.#plan("consolidate", await this.#slice("consolidate", false));
    this.#plan("snapshot", await this.#slice("snapshot", false));
  }

  get #settings(): ObjectSettings {
    loadEngine();
    return (this.#parsed ??= readSettings(this.env));
  }

  async #use<Result>(by: Need<Resident>["by"], growth: number, use: (memory: Resident) => Promise<Result>) {
    const { storage } = this.ctx;
    const room = this.#settings.maxIndexBytes + SPARE_BYTES;
    const need: Need<Resident> = {
      owner: this.#owner,
      bytes: storage.kv.get<number>("size") ?? 0,
      growth: Math.min(growth, room),
      room,
      by,
      open: () => new Resident(storage, this.env, this.#settings, () => this.#wakeIn(GATHER_MS)),
    };
    return withMemory(need, async (memory) => {
      const result = await use(memory);
      const isOff = Math.abs(memory.bytes - (storage.kv.get<number>("size") ?? 0)) > SIZE_STEP;
      if (isOff && !memory.freed) storage.kv.put("size", memory.bytes);
      return result;
    });
  }

  /** The index counts with the vectors that are still to come. */
  #sizes(memory: Resident, { bytes, passages, vectors }: Stats): Size[] {
    const { maxBytes, maxIndexBytes, settings } = this.#settings;
    const { embedder } = settings;
    const dimensions = typeof embedder === "object" && "id" in embedder ? embedder.dimensions : MINILM_DIMENSIONS;
    const coming = embedder ? ((passages - vectors) * dimensions) / DIMENSIONS_IN_A_BYTE : 0;
    return [
      { bytes, most: maxBytes },
      { bytes: memory.bytes + coming, most: Math.min(maxBytes, maxIndexBytes) },
    ];
  }

  async #refuseIfFull(memory: Resident): Promise<void> {
    const sizes = this.#sizes(memory, await memory.parts.engine.ask<Stats>("stats"));
    const reached = sizes.find(({ bytes, most }) => bytes >= most);
    if (!reached) return;
    this.#weighAgainIfErased(memory);
    throw full(reached.most);
  }

  /** An index gives back the room of erased records only when it is loaded anew. The caller's stub tries again. */
  #weighAgainIfErased(memory: Resident): void {
    if (!memory.erased) return;
    evict(this.#owner);
    throw new MemoryError("closed", "The memory is being weighed again. Try again.");
  }

  /** Before the first write, so that no user has records and is not listed. */
  async #enlist(user: string): Promise<void> {
    const [directory, { kv }] = [directoryOf(this.env), this.ctx.storage];
    if (!directory || kv.get("listed")) return;
    const added = await this.ctx.blockConcurrencyWhile(() =>
      outcome(() => directory.add(user).then(() => kv.put("listed", true))),
    );
    if ("error" in added) throw new MemoryError("storage_busy", `Try again. ${added.error.message}`);
  }

  #slice(lane: Lane, flush: boolean): Promise<Slice> {
    const slice = (this.#lanes[lane] ?? Promise.resolve())
      .then(() => this.#use("jobs", 0, (memory) => runSlice(memory.parts, lane, flush)))
      .catch((thrown: unknown) => {
        const error = toMemoryError(thrown, "internal", "No work was done");
        return error.code === "storage_busy" ? { dueInMs: 1000 } : { error, served: false };
      });
    this.#lanes[lane] = slice;
    return slice;
  }

  /** The engine's own count of failures goes when the object is dropped, so the pause that grows is kept here. */
  #plan(lane: Lane, { dueInMs, error, served }: Slice): void {
    const { kv } = this.ctx.storage;
    const before = kv.get<number>(`failures:${lane}`) ?? 0;
    const failures = served === undefined ? before : served ? 0 : before + 1;
    if (failures !== before) kv.put(`failures:${lane}`, failures);
    // An LLM endpoint's words could quote the user's.
    if (error) console.warn(`purrsist's ${lane} work waits: ${lane === "llm" ? error.code : error.message}`);
    if (dueInMs === undefined && !error) return;
    const backoff = failures > 0 || error ? Math.min(500 * 2 ** failures, LONGEST_BACKOFF_MS) : 0;
    this.#wakeIn(Math.max(dueInMs ?? 0, backoff));
  }

  #wakeIn(ms: number): void {
    const at = Date.now() + ms;
    if (at >= this.#alarmAt) return;
    this.#alarmAt = at;
    void this.ctx.storage.setAlarm(at);
  }
}
