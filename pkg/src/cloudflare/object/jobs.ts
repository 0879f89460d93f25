// Background work in slices. Elsewhere a lane is a loop that rests on timers, but an object can be dropped at any
// rest, and a request has limited CPU time. So a slice does a bounded amount, and says when the next is due.

import { encodeArguments } from "../../arguments.js";
import { MemoryError, toMemoryError } from "../../error.js";
import type { Due, LlmReply, NextJob } from "../../generated/types.js";
import type { BackgroundParts } from "../../jobs/background.js";
import type { Passages } from "../../jobs/embedding.js";
import { pause } from "./pause.js";

export type Lane = "embed" | "llm" | "snapshot" | "consolidate";

export interface Slice {
  /** When there is more to do. With none, the lane waits for a write. */
  dueInMs?: number | undefined;
  /** Why the lane cannot go on. */
  error?: MemoryError;
  /** Whether the embedder or the LLM's endpoint served, if it was asked. */
  served?: boolean;
}

/**
 * Counted, because the clock stands still while code runs. A job is about a second of the built-in model's work,
 * and one call of an LLM, which holds up the vectors of newer messages.
 */
const JOBS = { embed: 4, llm: 1, snapshot: 4 };

/**
 * The built-in model blocks the isolate, so objects take turns at it. A request then waits behind one passage, and
 * not behind one of each user's. An object that is reset in its turn loses it after `STALL_MS`.
 */
let encoderBusyUntil = 0;
const STALL_MS = 5000;

/** The memory made way for a caller, or was erased. The next slice opens it again. */
const wasClosed = (thrown: unknown) => thrown instanceof MemoryError && thrown.code === "closed";

export async function runSlice(parts: BackgroundParts, lane: Lane, flush: boolean): Promise<Slice> {
  const { engine, embedding, hasLlm } = parts;
  if (lane === "snapshot") return makeSnapshots(parts);
  if (lane === "consolidate") return consolidate(parts);
  if (lane === "embed" ? !embedding : !hasLlm) return {};
  const slice: Slice = {};
  try {
    if (lane === "embed") {
      embedding!.retryLoading();
      await embedding!.loaded();
    } else {
      await embedding?.readySoon();
    }
    const vectors = embedding !== undefined && !embedding.failure;
    for (let done = 0; done < JOBS[lane]; done++) {
      // The alarm has paused after a failure, so a slice begins by trying refused texts again.
      const options = { flush: lane === "embed" ? done === 0 : flush, vectors };
      const next = await engine.run("nextJob", JSON.stringify({ lane, ...options }));
      const job = JSON.parse(next.json) as NextJob;
      // Facts that need no call are decided on the way, and then want vectors.
      if (lane === "llm" && next.changed && job.status !== "llm" && job.status !== "blocked") return { dueInMs: 0 };
      if (lane === "embed" && job.status === "idle") embedding!.caughtUp();
      if (job.status === "blocked" && job.error.code === "embedder_failed") throw embedding!.failure;
      if (job.status === "idle" || job.status === "graph") return slice;
      if (job.status === "wait") return { ...slice, dueInMs: job.ms };
      if (job.status === "blocked") {
        return { ...slice, dueInMs: job.ms ?? undefined, error: new MemoryError(job.error.code, job.error.message) };
      }
      const { reply, data, refused, gaveUp } = await perform(parts, job);
      await engine.run("finishJob", encodeArguments({ lane, reply, refused }), data);
      if (gaveUp) throw embedding!.failure;
      slice.served = !reply || (reply.type === "http" && reply.status < 300);
    }
    return { ...slice, dueInMs: 0 };
  } catch (thrown) {
    if (wasClosed(thrown)) return { dueInMs: 0 };
    return { error: toMemoryError(thrown, "internal", "Background work failed"), served: false };
  } finally {
    // The next slice may find another engine, which would have to wait out this one's lease.
    await engine.ask("dropJob", { lane }).catch(() => {});
  }
}

async function makeSnapshots({ engine }: BackgroundParts): Promise<Slice> {
  try {
    for (let done = 0; done < JOBS.snapshot; done++) if (!(await engine.ask<boolean>("snapshot"))) return {};
  } catch (thrown) {
    if (!wasClosed(thrown)) throw thrown;
  }
  return { dueInMs: 0 };
}

async function consolidate({ engine, idleMs }: BackgroundParts): Promise<Slice> {
  if (idleMs === undefined) return {};
  try {
    const { json, changed } = await engine.run("consolidateIfIdle", JSON.stringify({ idleMs }));
    // What it wrote wants vectors.
    return { dueInMs: changed ? 0 : (JSON.parse(json) as Due).ms, served: true };
  } catch (thrown) {
    if (!wasClosed(thrown)) throw thrown;
    return { dueInMs: 0 };
  }
}

async function perform(
  { app, embedding, platform, callsInFlight }: BackgroundParts,
  job: Extract<NextJob, { status: Lane }>,
): Promise<{ reply?: LlmReply } & Partial<Passages>> {
  if (job.status === "llm") return { reply: await app.callLlm(job.call) };
  const { builtIn } = embedding!;
  const giveWay = async () => {
    if (builtIn) encoderBusyUntil = Date.now() + STALL_MS;
    await platform.nextTask();
    await callsInFlight();
  };
  if (builtIn) while (Date.now() < encoderBusyUntil) await pause(50 + Math.random() * 200);
  try {
    return await embedding!.embedPassages(job, giveWay);
  } finally {
    if (builtIn) encoderBusyUntil = 0;
  }
}
