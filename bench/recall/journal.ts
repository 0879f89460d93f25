// Finished work, by key, in a file of JSON lines that survives an interrupted run.

import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";

export class Journal<Value> {
  readonly #values = new Map<string, Value>();
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
    mkdirSync(dirname(file), { recursive: true });
    for (const line of existsSync(file) ? readFileSync(file, "utf8").split("\n") : []) {
      try {
        this.#values.set(...(JSON.parse(line) as [string, Value]));
      } catch {
        // A line that a crash cut short. Its work is done again.
      }
    }
  }

  get(key: string): Value | undefined {
    return this.#values.get(key);
  }

  set(key: string, value: Value): void {
    this.#values.set(key, value);
    // The line break comes first, so that it also ends a line that was cut short.
    appendFileSync(this.#file, `\n${JSON.stringify([key, value])}`);
  }
}
