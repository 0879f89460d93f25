// "purrsist/remote": for an app that only connects. Bundlers copy the wasm files of "purrsist" even when unused.

export { MemoryError } from "../error.js";
export type { Memory } from "../memory.js";
export { connectMemory } from "./connect.js";
export type { ConnectOptions } from "./endpoint.js";
export type { AccessToken } from "./request.js";
