// A thread that embeds part of a backlog.

import { parentPort } from "node:worker_threads";
import { Channel, type Port } from "../browser/channel.js";
import { type PoolCalls, poolCalls } from "../jobs/pool.js";
import { loadModel } from "../model/node.js";

const port = parentPort as unknown as Port;
void new Channel<{ ready(): Promise<void> }, PoolCalls>(port, poolCalls(loadModel)).call("ready");
