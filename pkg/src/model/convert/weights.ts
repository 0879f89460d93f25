// Lays out the sections that follow the vocabulary, and fills each as its tensor goes by.

import type { Manifest } from "../converted.js";
import { tableRowBytes, writeColumn, writeTableRow } from "./rounding.js";
import { readTensors, type RowSink } from "./safetensors.js";
import { unusable } from "./source.js";

type Shape = Manifest["shape"];

/** One tensor's place in the file. */
interface Slot {
  fits(shape: number[]): boolean;
  /** `out` is the whole of the weights. */
  sink(out: Uint8Array): RowSink;
}

export function weightBytes({ dimensions, intermediate, layers, window, wordBits }: Shape, pieces: number): number {
  const linear = (depth: number, columns: number) => (8 + depth) * columns;
  const tables = pieces * tableRowBytes(dimensions, wordBits) + (window + 1) * tableRowBytes(dimensions, 8);
  const layer =
    4 * linear(dimensions, dimensions) + linear(dimensions, intermediate) + linear(intermediate, dimensions);
  return tables + 8 * dimensions + layers * (layer + 16 * dimensions);
}

/** `kept` lists the rows of the word table to keep, in ascending order. */
export async function readWeights(chunks: AsyncIterable<Uint8Array>, shape: Shape, kept: number[]) {
  const slots = layOut(shape, kept);
  const out = new Uint8Array(weightBytes(shape, kept.length));
  await readTensors(chunks, (tensor) => {
    const name = tensor.name
      .replace(/^bert\./, "")
      .replace(/\.gamma$/, ".weight")
      .replace(/\.beta$/, ".bias");
    const slot = slots.get(name);
    slots.delete(name);
    if (slot && !slot.fits(tensor.shape)) unusable(`${name} does not have the shape that its configuration gives`);
    return slot?.sink(out);
  });
  for (const name of slots.keys()) unusable(`its weights lack ${name}`);
  return out;
}

function layOut({ dimensions, intermediate, layers, window, wordBits }: Shape, kept: number[]): Map<string, Slot> {
  const slots = new Map<string, Slot>();
  let end = 0;
  const reserve = (bytes: number) => (end += bytes) - bytes;

  const table = (name: string, rows: number[], bits: 4 | 8) => {
    const rowBytes = tableRowBytes(dimensions, bits);
    const at = reserve(rows.length * rowBytes);
    let next = 0;
    slots.set(`embeddings.${name}_embeddings.weight`, {
      fits: (shape) => shape.length === 2 && shape[0]! > rows.at(-1)! && shape[1] === dimensions,
      sink: (out) => (row, index) => {
        if (index === rows[next]) writeTableRow(row, bits, out, at + rowBytes * next++);
      },
    });
  };
  const vector = (name: string, length: number) => {
    const at = reserve(4 * length);
    slots.set(name, {
      fits: (shape) => shape.join() === `${length}`,
      sink: (out) => (row) => out.set(new Uint8Array(row.buffer), at),
    });
  };
  const norm = (name: string) => ["weight", "bias"].forEach((part) => vector(`${name}.LayerNorm.${part}`, dimensions));
  const linear = (name: string, depth: number, columns: number) => {
    const scalesAt = reserve(4 * columns);
    vector(`${name}.bias`, columns);
    const at = reserve(depth * columns);
    slots.set(`${name}.weight`, {
      fits: (shape) => shape.join() === `${columns},${depth}`,
      sink(out) {
        const [scales, matrix] = [new DataView(out.buffer, scalesAt), out.subarray(at, at + depth * columns)];
        return (row, column) => scales.setFloat32(4 * column, writeColumn(row, matrix, column), true);
      },
    });
  };

  table("word", kept, wordBits);
  table("position", [...Array(window).keys()], 8);
  table("token_type", [0], 8);
  norm("embeddings");
  for (let index = 0; index < layers; index++) {
    const layer = `encoder.layer.${index}`;
    for (const part of ["self.query", "self.key", "self.value", "output.dense"]) {
      linear(`${layer}.attention.${part}`, dimensions, dimensions);
    }
    norm(`${layer}.attention.output`);
    linear(`${layer}.intermediate.dense`, dimensions, intermediate);
    linear(`${layer}.output.dense`, intermediate, dimensions);
    norm(`${layer}.output`);
  }
  return slots;
}
