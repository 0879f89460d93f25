// The host as a page sees it: one worker for all its memories, started on first use.

import { AFTER_A_FAULT, MemoryError } from "../error.js";
import type { App } from "../host/app.js";
import type { Host } from "../host/host.js";
import { Channel } from "./channel.js";
import type { PageCalls, WorkerCalls } from "./channel.js";
import { watchdog } from "./watchdog.js";

type ToWorker = Channel<WorkerCalls, PageCalls>;

const apps = new Map<number, App>();
/** The open memories by the number of their app, each with the worker that it is open in. */
const handles = new Map<number, { settings: Parameters<WorkerCalls["open"]>[1]; line: Promise<ToWorker> }>();
let lastApp = 0;
let started: Promise<ToWorker> | undefined;

export const workerHost: Host = {
  async open(settings, app) {
    if (settings.storage === "default") askToPersist();
    const channel = await start();
    const id = lend(app);
    await channel.call("open", id, settings).catch((error: unknown) => {
      apps.delete(id);
      throw error;
    });
    const handle = { settings, line: Promise.resolve(channel) };
    handles.set(id, handle);
    return {
      call: (op, args) => handle.line.then((line) => line.call("call", id, op, args)),
      close: () =>
        handle.line
          .then((line) => line.call("close", id))
          .catch((error: MemoryError) => (error.code === "closed" ? undefined : Promise.reject(error)))
          .finally(() => (apps.delete(id), handles.delete(id))),
    };
  },
  listUsers: (storage, app) => lending(app, (channel, id) => channel.call("listUsers", id, storage)),
  deleteUser: (user, storage, app) => lending(app, (channel, id) => channel.call("deleteUser", id, user, storage)),
};

function lend(app: App): number {
  apps.set(++lastApp, app);
  return lastApp;
}

async function lending<Result>(app: App, use: (channel: ToWorker, id: number) => Promise<Result>): Promise<Result> {
  const channel = await start();
  const id = lend(app);
  return use(channel, id).finally(() => apps.delete(id));
}

function start(): Promise<ToWorker> {
  // Bundlers look for exactly this expression.
  return (started ??= connect(() => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }))
    .catch((cause: unknown) => connect(() => workerElsewhere(cause)))
    .catch((cause: unknown) => {
      started = undefined;
      const cure = "Check that its script is served, and that a Content-Security-Policy allows worker-src 'self'.";
      throw new MemoryError("unsupported", `purrsist's Web Worker did not start. ${cure}`, { cause });
    }));
}

/** Two layouts in which the script is not a same-origin neighbour of this module. */
function workerElsewhere(cause: unknown): Worker {
  const here = import.meta.url;
  // Before version 8, Vite's dev server moves this module to its cache and leaves the worker behind.
  const [modules, cached] = here.split("/.vite/deps/");
  if (cached) return new Worker(`${modules}/purrsist/pkg/dist/browser/worker.js`, { type: "module" });
  if (!here.startsWith("http") || new URL(here).origin === location.origin) throw cause;
  // From a CDN: a worker's script must be of the page's origin, but what it imports need not be.
  const script = new Blob([`import ${JSON.stringify(new URL("./worker.js", here))}`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(script), { type: "module" });
}

function connect(spawn: () => Worker): Promise<ToWorker> {
  return new Promise((resolve, reject) => {
    const worker = spawn();
    const failed = (event: ErrorEvent) => {
      event.preventDefault();
      worker.terminate();
      reject(new Error(event.message || "the script did not load"));
    };
    worker.addEventListener("error", failed);
    const channel: ToWorker = new Channel<WorkerCalls, PageCalls>(worker, {
      async ready(lock) {
        worker.removeEventListener("error", failed);
        const leave = ({ persisted }: PageTransitionEvent) => {
          if (!persisted || [...handles.values()].some(({ settings }) => settings.storage === "memory")) return;
          removeEventListener("pagehide", leave);
          worker.terminate();
          reopenOnReturn(channel);
        };
        // WebKit freezes a page for its Back button with the worker's transaction and lock held, and other pages wait.
        if (navigator.vendor.startsWith("Apple")) addEventListener("pagehide", leave);
        channel.onCall = watchdog(channel, lock, () => {
          removeEventListener("pagehide", leave);
          worker.terminate();
          bury(channel);
        });
        resolve(channel);
      },
      app: async (id, method, argument) => apps.get(id)?.[method](argument as never),
    });
  });
}

/** The worker was ended as the page was left. If the page is shown again, its memories go on in a new one. */
function reopenOnReturn(channel: ToWorker): void {
  const shown = new Promise((resolve) => addEventListener("pageshow", resolve, { once: true }));
  started = undefined;
  channel.end(new MemoryError("cancelled", "The page was left during this call, which may not have happened."));
  for (const [id, handle] of handles) {
    void apps.get(id)?.abortLlm();
    void apps.get(id)?.abortRelay();
    handle.line = shown.then(start).then((line) => line.call("open", id, handle.settings).then(() => line));
    handle.line.catch(() => {});
  }
}

/** The dead worker's memories end, and the next one to open starts another. */
function bury(channel: ToWorker): void {
  const event = {
    code: "closed",
    message: `purrsist's Web Worker has ended. ${AFTER_A_FAULT} Call openMemory again.`,
  } as const;
  const orphans = [...apps.values()];
  started = undefined;
  apps.clear();
  handles.clear();
  channel.end(new MemoryError(event.code, event.message));
  for (const app of orphans) {
    void app.abortLlm();
    void app.abortRelay();
    void app.tell({ type: "error", event });
  }
}

/** Firefox answers with a prompt, and when to show one is for the app to decide. */
function askToPersist(): void {
  if (!navigator.userAgent.includes("Firefox/")) navigator.storage?.persist?.().catch(() => {});
}
