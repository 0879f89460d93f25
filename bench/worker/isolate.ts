// Watches an isolate's memory through workerd's inspector. Local workerd does not enforce Cloudflare's limit.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Workerd } from "../../scripts/workerd.ts";

interface Heap {
  usedSize: number;
  embedderHeapUsedSize: number;
  backingStorageSize: number;
}

export async function gauges({ url }: Workerd) {
  const response = await fetch(`${url}/gauges`);
  return (await response.json()) as { engineBytes: number; encoderBytes: number; rowsWritten: number };
}

const mb = (bytes: number) => (bytes / 1e6).toFixed(1);

/** Samples until the function that it returns is called, which describes the peak. */
export async function watch(worker: Workerd): Promise<() => Promise<string>> {
  const socket = new WebSocket(`ws://${worker.inspector}/main`);
  await once(socket, "open");
  let answer: (heap: Heap) => void;
  socket.addEventListener("message", ({ data }) => {
    const { id, result } = JSON.parse(data as string) as { id?: number; result: Heap };
    if (id) answer(result);
  });
  let peak = { heap: 0, buffers: 0 };
  const state = { watching: true };
  const sampling = (async () => {
    while (state.watching) {
      socket.send(JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" }));
      const sample = await new Promise<Heap>((resolve) => (answer = resolve));
      const now = { heap: sample.usedSize + sample.embedderHeapUsedSize, buffers: sample.backingStorageSize };
      if (now.heap + now.buffers > peak.heap + peak.buffers) peak = now;
      await sleep(20);
    }
  })();
  return async () => {
    state.watching = false;
    await sampling;
    socket.close();
    // Linear memories never shrink, so their last length is their peak.
    const { engineBytes, encoderBytes } = await gauges(worker);
    const total = engineBytes + encoderBytes + peak.heap + peak.buffers;
    const parts = `engine ${mb(engineBytes)}, encoder ${mb(encoderBytes)}, heap ${mb(peak.heap)}, buffers ${mb(peak.buffers)}`;
    return `${mb(total)} MB (${parts})`;
  };
}
