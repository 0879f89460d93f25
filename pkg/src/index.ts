// The entry point for browsers. Importing it does nothing, so it is harmless during server rendering.

import { createApi } from "./api.js";
import { workerHost } from "./browser/page.js";
import { toMemoryError } from "./error.js";
import type { Memory } from "./memory.js";
import type { OpenOptions, StorageOptions } from "./options.js";

export * from "./public.js";

const inPage = () => typeof document !== "undefined" && typeof Worker !== "undefined";
const loadInlineHost = () =>
  import("./browser/inline-host.js").then(
    ({ inlineHost }) => inlineHost,
    (thrown: unknown) => {
      const cure = 'In a service worker, import from "purrsist/inline"';
      throw toMemoryError(thrown, "unsupported", `The engine's script did not load. ${cure}`);
    },
  );
// The exports call `api` and do not read from it here, so that a bundler can drop it when none is used.
const api = /* @__PURE__ */ createApi(() => (inPage() ? workerHost : loadInlineHost()));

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
