// The reader's one memory. It is opened on first use, and again whenever the endpoint, the model or sync changes.
import { signal } from "@preact/signals";
import { type Memory, MemoryError, openMemory } from "purrsist";
import { isLocked, link, optionsOf, settleKey, syncStatus } from "../devices/link.ts";
import { chosenModel } from "../model/choice.ts";
import { FOLDERS } from "../model/folders.ts";
import { awaitModel, forgetModel, modelState, noteProgress } from "../model/state.ts";
import { endpoint, PATIENCE_MS } from "../settings/endpoint.ts";

export const USER = "reader";

export const memory = signal<Memory | undefined>(undefined);
/** Rises whenever records may have changed, so that a view can read them again. */
export const memoryVersion = signal(0);

let opening: Promise<Memory> | undefined;

export function getMemory(): Promise<Memory> {
  return opening ?? reopen();
}

/** Does the work again if new settings reopened the memory in the middle of it. */
export async function withMemory<Result>(work: (memory: Memory) => Promise<Result>): Promise<Result> {
  const opened = await getMemory();
  try {
    return await work(opened);
  } catch (error) {
    if (opened === (await getMemory())) throw error;
    return withMemory(work);
  }
}

function reopen(): Promise<Memory> {
  forgetModel();
  const attempt: Promise<Memory> = open(opening, () => opening === attempt);
  opening = attempt;
  attempt.then(
    (opened) => {
      isLocked.value = false;
      if (opening === attempt) awaitModel(opened);
    },
    (error) => {
      if (opening !== attempt) return;
      // A failure is not kept: the next caller tries again.
      opening = undefined;
      isLocked.value = error instanceof MemoryError && ["missing_key", "wrong_key"].includes(error.code);
    },
  );
  return attempt;
}

async function open(previous: Promise<Memory> | undefined, isLatest: () => boolean): Promise<Memory> {
  // Closed first, so that no more is sent to an endpoint that the reader has just replaced.
  await previous?.then((old) => old.close({ abort: true })).catch(() => {});
  memory.value = syncStatus.value = undefined;
  const llm = endpoint.peek();
  const opened = await openMemory({
    user: USER,
    ...optionsOf(link.peek()),
    embedder: { url: FOLDERS[chosenModel.peek()] },
    llm: llm && { ...llm, apiKey: llm.apiKey || undefined, timeoutMs: PATIENCE_MS },
    onProgress(event) {
      if (!isLatest()) return;
      noteProgress(event);
      // `flush` also starts a failed download again.
      if (event.stage === "download" && memory.peek()) awaitModel(memory.peek()!);
    },
  });
  opened.on("change", () => memoryVersion.value++);
  opened.on("sync", (status) => {
    if (!isLatest()) return;
    syncStatus.value = status;
    if (status.syncedAt) settleKey();
  });
  memory.value = opened;
  memoryVersion.value++;
  return opened;
}

/** An empty memory that is not stored. It has the model only if that is here already. */
export function openScratch(): Promise<Memory> {
  const hasModel = ["ready", "indexing"].includes(modelState.peek().stage);
  return openMemory({
    storage: "memory",
    embedder: hasModel && { url: FOLDERS[chosenModel.peek()] },
    consolidate: false,
  });
}

/** Sends what waits for the LLM now, without the usual pause. It stays queued if that fails, and `stats` says why. */
export function catchUp(): void {
  if (!endpoint.peek()) return;
  getMemory()
    .then((opened) => opened.flush())
    .catch(() => {});
}

endpoint.subscribe(() => {
  if (!opening) return;
  void reopen();
  catchUp();
});

chosenModel.subscribe(() => void (opening && reopen()));

// With a key, it is opened even if it is not open now: sync must start, and an earlier try may have lacked the key.
link.subscribe((linked) => void ((opening || linked) && reopen()));

addEventListener("online", catchUp);
