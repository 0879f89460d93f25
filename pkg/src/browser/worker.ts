// The worker that holds a page's engines and its model. For a backlog it starts more of itself, which only embed.

import type { App } from "../host/app.js";
import { localHost } from "../host/host.js";
import { embedInPool, type PoolCalls, poolCalls } from "../jobs/pool.js";
import type { Connection } from "../memory.js";
import { Channel } from "./channel.js";
import type { PageCalls, WorkerCalls } from "./channel.js";
import { browserPlatform } from "./platform.js";
import { threads } from "./pool-threads.js";
import { alive } from "./watchdog.js";

const lock = `purrsist worker ${Math.random()}`;
const host = localHost({ ...browserPlatform, embedInPool: (source, job) => embedInPool(threads, source, job) });
const connections = new Map<number, Connection>();

type Calls = WorkerCalls & PoolCalls;

const channel: Channel<PageCalls, Calls> = new Channel<PageCalls, Calls>(self, {
  ...poolCalls(browserPlatform.loadModel),
  ping: async () => {},
  open: async (id, settings) => void connections.set(id, await alive(lock, () => host.open(settings, borrow(id)))),
  call: (id, op, args) => alive(lock, () => connections.get(id)!.call(op, args)),
  close: (id) =>
    connections
      .get(id)!
      .close()
      .finally(() => connections.delete(id)),
  listUsers: (id, storage) => host.listUsers(storage, borrow(id)),
  deleteUser: (id, user, storage) => host.deleteUser(user, storage, borrow(id)),
});

function borrow(id: number): App {
  const across =
    <Method extends keyof App>(method: Method) =>
    (argument?: unknown) =>
      channel.call("app", id, method, argument) as ReturnType<App[Method]>;
  return {
    get: across("get"),
    scan: across("scan"),
    commit: across("commit"),
    embed: across("embed"),
    callLlm: across("callLlm"),
    abortLlm: across("abortLlm"),
    callRelay: across("callRelay"),
    abortRelay: across("abortRelay"),
    tell: across("tell"),
  };
}

void channel.call("ready", lock);
