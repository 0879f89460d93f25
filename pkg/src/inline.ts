// `purrsist/inline`: the engine in the calling thread, for a service worker, which may not call `import()`.

import { createApi } from "./api.js";
import { inlineHost } from "./browser/inline-host.js";

export * from "./public.js";

export const { openMemory, listUsers, deleteUser } = createApi(() => inlineHost);
