// Gives a history to a new memory, through the public API.

import { type Embedder, type Memory, openMemory } from "../../pkg/src/node.js";
import type { Conversation } from "./datasets/index.ts";

/** Resolves when every vector is in place. Close the memory afterwards. */
export async function remember(conversations: Conversation[], embedder: Embedder): Promise<Memory> {
  const memory = await openMemory({ user: crypto.randomUUID(), storage: "memory", embedder, timeZone: "UTC" });
  try {
    for (const { id, at, messages } of conversations) await memory.add(messages, { conversation: id, at });
    await memory.idle();
    return memory;
  } catch (error) {
    await memory.close();
    throw error;
  }
}
