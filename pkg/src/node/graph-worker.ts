// A thread that builds one graph and ends.

import { readFile } from "node:fs/promises";
import { parentPort, workerData } from "node:worker_threads";
import init from "../../wasm/graph.js";
import { graphOutcome } from "../jobs/graph-thread.js";

const load = async () => init({ module_or_path: await readFile(new URL("../../wasm/graph_bg.wasm", import.meta.url)) });

parentPort!.postMessage(await graphOutcome(load, (workerData as { input: Uint8Array }).input));
