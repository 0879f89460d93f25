// `purrsist/inline`: the engine in the calling thread, for a service worker, which may not call `import()`.

import { createApi } from "./api.js";
import { inlineHost } from "./browser/inline-host.js";
import type { Memory } from "./memory.js";
import type { OpenOptions, StorageOptions } from "./options.js";

export * from "./public.js";

const api = createApi(() => inlineHost);

/** Opens one user's memory. It does not wait for the model, which loads behind it. */
export function openMemory(options?: OpenOptions): Promise<Memory> {
  return api.openMemory(options);
}

/** The names of the users who have a memory in this storage, sorted. */
export function listUsers(options?: StorageOptions): Promise<string[]> {
  return api.listUsers(options);
}

/** Erases a user's memory. Their open memories, in any tab or process, fail with `user_deleted`. */
export function deleteUser(user: string, options?: StorageOptions): Promise<void> {
  return api.deleteUser(user, options);
}
