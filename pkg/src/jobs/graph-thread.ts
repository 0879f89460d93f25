// The second thread's side of building a graph. Only that thread loads the builder's module.

import { buildGraph } from "../../wasm/graph.js";
import { messageOf, revive } from "../error.js";
import type { GraphOutcome } from "./graph.js";

export async function graphOutcome(loadBuilder: () => Promise<unknown>, input: Uint8Array): Promise<GraphOutcome> {
  try {
    await loadBuilder();
  } catch (thrown) {
    return { error: { code: "unsupported", message: messageOf(thrown) } };
  }
  try {
    return { graph: buildGraph(input) };
  } catch (thrown) {
    const { code, message } = revive(thrown, "internal", "Building the vector graph failed");
    return { error: { code, message } };
  }
}
