// purrsist's own Web Worker, which here also tells its memory's size and preloads `storage: "memory"`.

// oxlint-disable-next-line import/no-unassigned-import
import "../../../pkg/dist/browser/worker.js";
import { memoryStorage } from "../../../pkg/dist/store/memory.js";
import engine from "../../../pkg/wasm/engine.js";
import { preloadMemoryStorage } from "./rows.ts";

preloadMemoryStorage(location.origin, memoryStorage);

const channel = new BroadcastChannel("linear memory");
channel.addEventListener("message", async ({ data }) => {
  if (data === "?") channel.postMessage((await engine()).memory.buffer.byteLength);
});
