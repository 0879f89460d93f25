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
  if (workers.controller) (registration.waiting ?? workers.controller).postMessage("opened");

  // An update waits to be asked for, or for every tab to close, so that no page changes under its reader.
  const watch = (worker: ServiceWorker | null) => {
    const changed = async () => {
      if (worker?.state === "redundant") failed();
      if (worker?.state !== "installed" || !registration.active) return;
      // Then this page is of that version already.
      if (await ask(worker, "chosen?")) return;
      notify(words.updated, { label: words.reload, run: () => update(registration) });
    };
    worker?.addEventListener("statechange", changed);
    void changed();
  };
  watch(registration.waiting);
  watch(registration.installing);
  registration.addEventListener("updatefound", () => watch(registration.installing));
}

async function update({ waiting }: ServiceWorkerRegistration): Promise<void> {
  if (!waiting || (await ask(waiting, "choose"))) return location.reload();
  // There was no room to store the choice.
  waiting.addEventListener("statechange", () => waiting.state === "activated" && location.reload());
  waiting.postMessage("take over");
}

function ask(worker: ServiceWorker, message: string): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(message, [port2]);
  port1.start();
  return new Promise((resolve) => port1.addEventListener("message", ({ data }) => resolve(data)));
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
