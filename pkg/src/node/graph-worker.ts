// A thread that builds one graph and ends.

import { parentPort, workerData } from "node:worker_threads";
import { graphOutcome } from "../jobs/graph.js";
import { loadEngine } from "./engine-wasm.js";

parentPort!.postMessage(await graphOutcome(loadEngine, workerData as Uint8Array));
