// One engine's state in the wasm instance. It is only an index of the store, so it can be made again.

import { EngineHandle, onPanic } from "../../wasm/engine.js";
import { AFTER_A_FAULT, isPlainError, MemoryError, messageOf } from "../error.js";
import { generation, replaceInstance } from "./instance.js";

export interface Handle extends Pick<EngineHandle, "start" | "resume" | "free"> {
  /** Its instance was replaced, so it cannot be used before `renew`. */
  lost?(): boolean;
  /** Begins again with nothing loaded. `deletions` is what the command `open` returned. */
  renew?(deletions: unknown): void;
}

let lastPanic: string | undefined;

/** Checks the configuration. This comes before opening a store, so that a bad option creates no file. */
export function newHandle(config: object, offsetAt: (at: number) => number): Required<Handle> {
  let inner: EngineHandle;
  let born: number;
  const lost = () => born !== generation;
  const renew = (deletions?: unknown) => {
    onPanic((message: string) => (lastPanic = message));
    const seed = crypto.getRandomValues(new Uint8Array(16));
    inner = new EngineHandle(JSON.stringify({ ...config, deletions }), seed, offsetAt);
    born = generation;
  };
  try {
    renew();
  } catch (thrown) {
    throw isPlainError(thrown) ? new MemoryError(thrown.code, thrown.message) : trapped(thrown, "open");
  }
  return {
    start: (...args) => inner.start(...args),
    resume: (reply) => inner.resume(reply),
    free: () => void (lost() || inner.free()),
    lost,
    renew,
  };
}

/** Replaces the instance that threw this, and returns the error for the call that it cut short. */
export function trapped(cause: unknown, op: string): MemoryError {
  const reason = lastPanic ?? messageOf(cause);
  lastPanic = undefined;
  replaceInstance();
  return new MemoryError("internal", `The engine failed in ${op} (${reason}). ${AFTER_A_FAULT}`, { cause });
}
