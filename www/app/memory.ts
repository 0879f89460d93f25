// The reader's one memory. It is opened on first use, and again whenever the endpoint or the model changes.
import { signal } from "@preact/signals";
import { type Memory, openMemory, type Progress } from "purrsist";
import { chosenModel } from "../model/choice.ts";
import { FOLDERS } from "../model/folders.ts";
import { awaitModel, forgetModel, noteProgress } from "../model/state.ts";
import { endpoint } from "../settings/endpoint.ts";

export const memory = signal<Memory | undefined>(undefined);
/** Rises whenever records may have changed, so that a view can read them again. */
export const memoryVersion = signal(0);
export const progress = signal<Progress | undefined>(undefined);

let opening: Promise<Memory> | undefined;

export function getMemory(): Promise<Memory> {
  return opening ?? reopen();
}

function reopen(): Promise<Memory> {
  forgetModel();
  const attempt: Promise<Memory> = open(opening, () => opening === attempt);
  opening = attempt;
  attempt.then(
    (opened) => opening === attempt && awaitModel(opened),
    // A failure is not kept: the next caller tries again.
    () => opening === attempt && (opening = undefined),
  );
  return attempt;
}

async function open(previous: Promise<Memory> | undefined, isLatest: () => boolean): Promise<Memory> {
  // Closed first, so that no more is sent to an endpoint that the reader has just replaced.
  await previous?.then((old) => old.close({ abort: true })).catch(() => {});
  memory.value = progress.value = undefined;
  const llm = endpoint.peek();
  const opened = await openMemory({
    user: "reader",
    embedder: { url: FOLDERS[chosenModel.peek()] },
    llm: llm && { ...llm, apiKey: llm.apiKey || undefined },
    onProgress(event) {
      if (!isLatest()) return;
      progress.value = event;
      noteProgress(event);
      // `flush` also starts a failed download again.
      if (event.stage === "download" && memory.peek()) awaitModel(memory.peek()!);
    },
  });
  opened.on("change", () => memoryVersion.value++);
  memory.value = opened;
  memoryVersion.value++;
  return opened;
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

addEventListener("online", catchUp);
