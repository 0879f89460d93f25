// An embedder's output, checked and packed as the engine takes it: little-endian f32, one vector after another.

import { MemoryError } from "../error.js";

export function packVectors(vectors: ArrayLike<number>[], count: number, dimensions: number): Uint8Array {
  if (!Array.isArray(vectors) || vectors.length !== count) {
    throw wrong(`${Array.isArray(vectors) ? `${vectors.length} vectors` : "no array"} for ${count} texts`);
  }
  const packed = new DataView(new ArrayBuffer(count * dimensions * 4));
  for (const [row, vector] of vectors.entries()) {
    if (vector?.length !== dimensions) throw wrong(`a vector of length ${vector?.length}, not ${dimensions}`);
    for (let i = 0; i < dimensions; i++) {
      const value = vector[i];
      if (typeof value !== "number" || !Number.isFinite(Math.fround(value))) {
        throw wrong(`a vector that holds ${typeof value === "number" ? value : `a value of type ${typeof value}`}`);
      }
      packed.setFloat32((row * dimensions + i) * 4, value, true);
    }
  }
  return new Uint8Array(packed.buffer);
}

function wrong(what: string): MemoryError {
  const cure = "It must return one vector of `dimensions` finite numbers for each text.";
  return new MemoryError("embedder_failed", `The embedder returned ${what}. ${cure}`);
}
