// The page's side of working offline: it starts the service worker, offers updates, and sees that the model arrives.
import { signal } from "@preact/signals";
import { getMemory, memory } from "../app/memory.ts";
import { notify } from "../app/state.ts";
import { offline as words } from "../languages/words.ts";
import { awaitModel, modelState } from "../model/state.ts";

const RETRY_MS = 60_000;

/** Whether the app's own files are stored. Service workers need HTTPS or localhost. */
export const appStored = signal<"storing" | "stored" | "failed" | "unsupported">("storing");

export function registerOffline(): void {
  fetchModel();
  if (!import.meta.env.PROD || !("serviceWorker" in navigator)) {
    appStored.value = "unsupported";
    return;
  }
  const start = () => register(navigator.serviceWorker).catch(failed);
  void start();
  addEventListener("online", () => appStored.peek() === "failed" && start());
}

function failed(): void {
  if (appStored.peek() !== "stored") appStored.value = "failed";
}

async function register(workers: ServiceWorkerContainer): Promise<void> {
  void workers.ready.then(() => (appStored.value = "stored"));
  const registration = await workers.register("service-worker.js");
  workers.controller?.postMessage("opened");

  // An update waits to be asked for, or for every tab to close, so that no page changes under its reader.
  const watch = (worker: ServiceWorker | null) => {
    const changed = () => {
      if (worker?.state === "redundant") failed();
      if (worker?.state !== "installed" || !registration.active) return;
      notify(words.updated, { label: words.reload, run: () => update(registration) });
    };
    worker?.addEventListener("statechange", changed);
    changed();
  };
  watch(registration.waiting);
  watch(registration.installing);
  registration.addEventListener("updatefound", () => watch(registration.installing));
}

function update({ waiting }: ServiceWorkerRegistration): void {
  // Another tab has already let it take over.
  if (!waiting) return location.reload();
  waiting.addEventListener("statechange", () => waiting.state === "activated" && location.reload());
  waiting.postMessage("take over");
}

/** Opening the memory starts the download. If the line drops, it is started again. */
function fetchModel(): void {
  const retry = () => {
    const [opened, state] = [memory.peek(), modelState.peek()];
    if (opened && state.stage === "missing" && state.code === "model_unavailable") awaitModel(opened);
  };
  // The screens that need the memory tell of its failures.
  getMemory().catch(() => {});
  addEventListener("online", retry);
  setInterval(() => navigator.onLine && retry(), RETRY_MS);
}
