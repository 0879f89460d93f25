// A worker that builds one graph.

import init from "../../wasm/graph.js";
import { graphOutcome } from "../jobs/graph-thread.js";

addEventListener("message", ({ data }: MessageEvent<Uint8Array>) => {
  void graphOutcome(() => init(), data).then((outcome) => postMessage(outcome));
});
