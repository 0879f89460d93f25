// "purrsist/cloudflare": memories in Durable Objects, and the HTTP routes in front of them.

import importerModule from "../../wasm/importer_bg.wasm";
import { useBundledImporter } from "../import/module.js";

useBundledImporter(importerModule);

export { MemoryError } from "../error.js";
export type { Memory } from "../memory.js";
export { deleteUser, getMemory } from "./client.js";
export { PurrsistDirectory } from "./directory.js";
export type { Env } from "./env.js";
export { createHandler, type HandlerOptions } from "./http/handler.js";
export type { HttpEnv } from "./http/settings.js";
export { signToken, type TokenOptions, type TokenRequest } from "./http/token.js";
export { PurrsistMemory } from "./object/object.js";
