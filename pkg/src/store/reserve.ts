// Room that is kept on the disk, because SQLite needs some even to open a file or to erase from it.

import { appendFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { LOG_BYTES } from "./sqlite-log.js";

/** One file of zeros, as long as the log gets between two checkpoints. All the stores of a folder share it. */
export class Reserve {
  readonly #path: string;

  constructor(storeFile: string) {
    this.#path = join(dirname(storeFile), "purrsist.reserve");
  }

  /** Takes what is missing, or as much of it as the disk has. */
  fill(): void {
    try {
      const missing = LOG_BYTES - (statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0);
      if (missing > 0) appendFileSync(this.#path, Buffer.alloc(missing));
    } catch {
      // The store works without it.
    }
  }

  release(): void {
    rmSync(this.#path, { force: true });
  }
}
