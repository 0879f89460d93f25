// `purrsist/mem0` for browsers: the `Memory` of `mem0ai/oss`.

import { deleteUser, listUsers, openMemory } from "../index.js";
import { Library } from "./library/library.js";
import type { MemoryConfig } from "./library/types.js";

export { MemoryError } from "../error.js";
export { copyFromMem0, type CopyOptions, type CopyReport, type CopyTarget } from "./copy/copy.js";
export type { Mem0Source } from "./copy/source.js";
export type * from "./library/types.js";

export class Memory extends Library {
  constructor(config?: MemoryConfig) {
    super({ openMemory, listUsers, deleteUser }, config);
  }
}
