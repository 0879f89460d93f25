// `purrsist/mem0` for Node. Its types are those of index.ts.

import { deleteUser, listUsers, openMemory } from "../node.js";
import { Library } from "./library/library.js";
import type { MemoryConfig } from "./library/types.js";

export { MemoryError } from "../error.js";
export { copyFromMem0 } from "./copy/copy.js";

export class Memory extends Library {
  constructor(config?: MemoryConfig) {
    super({ openMemory, listUsers, deleteUser }, config);
  }
}
