// How far the open memory is from searching by meaning: the model's download, and then the vectors.
import { computed, signal } from "@preact/signals";
import { type ErrorCode, type Memory, MemoryError, type Progress } from "purrsist";
import { model as words } from "../languages/words.ts";
import { chosenModel } from "./choice.ts";
import { hosted } from "./hosted.ts";

type State =
  | { stage: "loading" | "ready" }
  | { stage: "downloading" | "indexing"; share: number }
  | { stage: "missing"; code: ErrorCode };

export const modelState = signal<State>({ stage: "loading" });
/** Every vector that there can be for now is there. */
export const caughtUp = computed(() => modelState.value.stage === "ready" || modelState.value.stage === "missing");

/** The bytes so far of each file. */
const received = new Map<string, number>();
let awaited: Memory | undefined;

export function forgetModel(): void {
  received.clear();
  awaited = undefined;
  modelState.value = { stage: "loading" };
}

/** Follows the memory until it has its model and all its vectors. A download that failed starts again. */
export function awaitModel(memory: Memory): void {
  if (awaited === memory) return;
  awaited = memory;
  const settle = (state: State) => {
    if (awaited !== memory) return;
    awaited = undefined;
    modelState.value = state;
  };
  memory.idle().then(
    () => settle({ stage: "ready" }),
    (error) => settle({ stage: "missing", code: error instanceof MemoryError ? error.code : "internal" }),
  );
}

export function noteProgress(event: Progress): void {
  if (event.stage === "index") {
    const share = event.done / event.total;
    modelState.value = share < 1 ? { stage: "indexing", share } : { stage: "ready" };
  } else if (event.stage === "download") {
    received.set(event.file, event.loaded);
    // The English model is nearly all one file. The other comes in many.
    const site = hosted.peek();
    const whole = chosenModel.peek() === "multilingual" && typeof site === "object";
    const share = whole ? [...received.values()].reduce((a, b) => a + b) / site.bytes : event.loaded / event.total;
    modelState.value = share < 1 ? { stage: "downloading", share } : { stage: "loading" };
  }
}

export function modelStatus(): string {
  const state = modelState.value;
  if ("share" in state) return words.states[state.stage](Math.floor(100 * state.share));
  return words.states[state.stage];
}
