// Gives a history to a new memory, through the public API.

import { type Embedder, type LlmEndpoint, type Memory, openMemory } from "../../pkg/src/node.js";
import type { Conversation } from "./datasets/index.ts";

/** With `llm`, facts are extracted too. `signal` gives that up. */
export interface Extraction {
  llm: LlmEndpoint;
  signal: AbortSignal;
}

/** Resolves when every vector is in place. Close the memory afterwards. */
export async function remember(
  conversations: Conversation[],
  embedder: Embedder | false,
  facts?: Extraction,
): Promise<Memory> {
  const memory = await openMemory({ storage: "memory", embedder, llm: facts?.llm, timeZone: "UTC" });
  const giveUp = () => void memory.close();
  facts?.signal.addEventListener("abort", giveUp);
  try {
    for (const { id, at, messages } of conversations) await memory.add(messages, { conversation: id, at });
    await (facts ? memory.flush() : memory.idle());
    facts?.signal.throwIfAborted();
    return memory;
  } catch (error) {
    await memory.close();
    throw facts?.signal.reason ?? error;
  } finally {
    facts?.signal.removeEventListener("abort", giveUp);
  }
}
