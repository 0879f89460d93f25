// The Web Worker that holds a peer for contenders/in-worker.ts.

export type ToWorker =
  | { type: "load"; peer: string }
  | { type: "call"; method: string; args: unknown[] }
  | { type: "search"; text: string }
  | { type: "vector"; text: string; vector: Float32Array };

export type FromWorker =
  { type: "embed"; text: string } | { type: "result"; result: unknown } | { type: "error"; error: string };

let peer: Record<string, (...args: unknown[]) => unknown>;

async function answer(message: ToWorker): Promise<FromWorker> {
  switch (message.type) {
    case "load":
      peer = await import(`${location.origin}/${message.peer}.js`);
      return { type: "result", result: undefined };
    case "call":
      return { type: "result", result: await peer[message.method]!(...message.args) };
    case "search":
      return { type: "embed", text: message.text };
    case "vector":
      return { type: "result", result: await peer.findBy!(message.vector, message.text) };
  }
}

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  postMessage(await answer(data).catch((error: unknown): FromWorker => ({ type: "error", error: String(error) })));
});
