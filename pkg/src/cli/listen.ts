// Serving HTTP until Ctrl-C, for `serve` and `ui`.

import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";

import { MemoryError, messageOf } from "../error.js";
import { createAdaptorServer } from "../libraries/node-server.js";
import { UsageError } from "./command.js";
import { interruption } from "./interrupt.js";

/** How long requests in flight may take once the server is told to stop. */
const GRACE_MS = 3000;

export interface Service {
  host: string;
  port: number;
  fetch(this: void, request: Request): Response | Promise<Response>;
  onListening(url: string): Promise<void>;
  /** Ends the requests that wait. */
  onStopping?(): Promise<void>;
}

export function portOf(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new UsageError("--port must be a number from 0 to 65535.");
  return Number(text);
}

export async function listen(service: Service): Promise<undefined> {
  const [{ host, port, fetch }, stop] = [service, interruption()];
  const server = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    throw new MemoryError("not_configured", `Cannot listen (${messageOf(cause)}). Choose another --port or --host.`);
  });
  const address = `${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  await service.onListening(`http://${address}`);
  if (!stop.aborted) await once(stop, "abort");
  const closed = once(server.close(), "close");
  await service.onStopping?.();
  setTimeout(() => server.closeAllConnections(), GRACE_MS);
  await closed;
}
