// Vectors on disk, keyed by model and text.
//
// A model has a folder of append-only files of fixed-size rows: a digest of the text, then the vector as f32.
// Each process writes its own file, so runs can overlap, and a crash costs at most the last, partial row.

import { createHash, randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const DIGEST_BYTES = 16;

export class VectorCache {
  readonly #vectors = new Map<string, Float32Array>();
  readonly #file: string;

  constructor(root: string, model: string, dimensions: number) {
    const folder = join(root, `${encodeURIComponent(model)}-${dimensions}`);
    mkdirSync(folder, { recursive: true });
    this.#file = join(folder, `${randomUUID()}.vectors`);
    const rowBytes = DIGEST_BYTES + dimensions * 4;
    for (const name of readdirSync(folder).filter((file) => file.endsWith(".vectors"))) {
      const rows = readFileSync(join(folder, name));
      for (let at = 0; at + rowBytes <= rows.length; at += rowBytes) {
        const vector = new Float32Array(rows.buffer, rows.byteOffset + at + DIGEST_BYTES, dimensions);
        this.#vectors.set(rows.toString("hex", at, at + DIGEST_BYTES), vector);
      }
    }
  }

  get(text: string): Float32Array | undefined {
    return this.#vectors.get(digest(text));
  }

  set(text: string, vector: Float32Array): void {
    const key = digest(text);
    this.#vectors.set(key, vector);
    const bytes = new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength);
    appendFileSync(this.#file, Buffer.concat([Buffer.from(key, "hex"), bytes]));
  }
}

function digest(text: string): string {
  return createHash("sha256")
    .update(text)
    .digest("hex")
    .slice(0, DIGEST_BYTES * 2);
}
