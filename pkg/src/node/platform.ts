// Node: SQLite files, and worker threads for graphs and backlogs.

import { availableParallelism, totalmem } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Platform } from "../host/platform.js";
import { graphBuilder } from "../jobs/graph.js";
import { embedInPool, type Threads } from "../jobs/pool.js";
import { loadModel } from "../model/node.js";
import { folderStorage } from "../store/folder.js";
import { loadEngine } from "./engine-wasm.js";

export const DEFAULT_FOLDER = ".purrsist";

const threads: Threads = {
  cores: availableParallelism,
  gigabytes: () => Math.min(totalmem(), process.constrainedMemory() || Infinity) / 1e9,
  spawn(died) {
    const worker = new Worker(new URL("./pool-worker.js", import.meta.url), { execArgv: [] });
    worker.on("error", died).on("exit", died);
    return {
      postMessage: (message) => worker.postMessage(message),
      // In this order, because a listener keeps the process alive again.
      addEventListener: (type, listener) => worker.on(type, (data) => listener({ data } as MessageEvent)).unref(),
      terminate: () => worker.terminate(),
    };
  },
};

export const nodePlatform: Platform = {
  loadEngine,
  loadModel,
  storage: (path = DEFAULT_FOLDER) => folderStorage(path),
  nextTask: () => setImmediate(),
  embedInPool: (source, job) => embedInPool(threads, source, job),
  buildGraph: graphBuilder((input, done, failed) => {
    // Some of the process's own flags, such as --input-type, would stop the thread from starting.
    // The input is wrapped because Turbopack spreads `workerData` into an object of its own.
    const worker = new Worker(new URL("./graph-worker.js", import.meta.url), { workerData: { input }, execArgv: [] });
    worker.once("message", done).on("error", failed).unref();
    return () => void worker.terminate();
  }),
};
