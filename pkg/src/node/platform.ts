// Node: SQLite files, and graphs in a worker thread.

import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Platform } from "../host/platform.js";
import { graphBuilder } from "../jobs/graph.js";
import { loadModel } from "../model/node.js";
import { folderStorage } from "../store/folder.js";
import { loadEngine } from "./engine-wasm.js";

export const nodePlatform: Platform = {
  loadEngine,
  loadModel,
  storage: (path = ".purrsist") => folderStorage(path),
  nextTask: () => setImmediate(),
  buildGraph: graphBuilder((input, done, failed) => {
    // Some of the process's own flags, such as --input-type, would stop the thread from starting.
    const worker = new Worker(new URL("./graph-worker.js", import.meta.url), { workerData: input, execArgv: [] });
    worker.once("message", done).on("error", failed).unref();
    return () => void worker.terminate();
  }),
};
