// The entry point for Node. Its types are those of index.ts.

import { createApi } from "./api.js";
import { localHost } from "./host/host.js";
import { nodePlatform } from "./node/platform.js";
import { quietFetch } from "./node/quiet-fetch.js";

export * from "./public.js";

export const { openMemory, listUsers, deleteUser } = createApi(() => localHost(nodePlatform), quietFetch);
