// A browser's worker: IndexedDB, other tabs, and a nested worker for graphs.

import init from "../../wasm/engine.js";
import { MemoryError } from "../error.js";
import type { Peers, Platform, Written } from "../host/platform.js";
import { graphBuilder } from "../jobs/graph.js";
import type { GraphOutcome } from "../jobs/graph.js";
import { loadModel } from "../model/browser.js";
import { indexedDbStorage } from "../store/indexed-db.js";

export const browserPlatform: Platform = {
  loadEngine: () => init(),
  loadModel,
  storage(path) {
    if (path === undefined) return indexedDbStorage;
    throw new MemoryError("unsupported", "storage: { path } needs Node. Leave storage out to use IndexedDB.");
  },
  // A message, because browsers stretch nested timers to 4 ms, and to far more in a hidden tab.
  nextTask: () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.addEventListener("message", () => {
        port1.close();
        resolve();
      });
      port1.start();
      port2.postMessage(null);
    }),
  buildGraph: /* @__PURE__ */ graphBuilder((input, done, failed) => {
    const worker = new Worker(new URL("./graph-worker.js", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data }: MessageEvent<GraphOutcome>) => done(data));
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      failed(event);
    });
    worker.postMessage(input);
    return () => worker.terminate();
  }),
  peers: otherTabs,
};

async function holding<Result>(lock: string, options: LockOptions, work: () => Promise<Result>): Promise<Result> {
  let began = false;
  try {
    return await navigator.locks.request(lock, options, () => {
      began = true;
      return work();
    });
  } catch (error) {
    // A page that is not on HTTPS has no locks, and a sandboxed frame is refused them.
    if (began) throw error;
    return work();
  }
}

function otherTabs(user: string, onWrite: (written: Written) => void): Peers {
  const name = `purrsist:${user}`;
  const channel = typeof BroadcastChannel === "undefined" ? undefined : new BroadcastChannel(name);
  channel?.addEventListener("message", ({ data }: MessageEvent<Written>) => onWrite(data));
  return {
    exclusively: (work) => holding(name, {}, work),
    inTurn: (listen, signal) => holding(`purrsist relay:${user}`, { signal }, listen),
    announce: (written) => channel?.postMessage(written),
    close: () => channel?.close(),
  };
}
