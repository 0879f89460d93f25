// Rounds one row of weights to small integers and a scale.

import { unusable } from "./source.js";

/** What a 4-bit value stands for, as in crate/shards/src/table.rs. */
const LEVELS = [-127, -96, -75, -58, -44, -31, -18, -6, 6, 18, 31, 44, 58, 75, 96, 127];
/** The levels suit a normal distribution with this deviation. */
const DEVIATION = 46.5;
/** The index of the nearest level, for each step from -128 on. */
const NEAREST = Uint8Array.from({ length: 256 }, (_, step) => {
  const distances = LEVELS.map((level) => Math.abs(step - 127.5 - level));
  return distances.indexOf(Math.min(...distances));
});
/** The kernels multiply by 7 bits. */
const LINEAR_LIMIT = 63;

function largest(row: Float32Array): number {
  let most = 1e-20;
  for (let i = 0; i < row.length; i++) most = Math.max(most, Math.abs(row[i]!));
  return Number.isFinite(most) ? most : unusable("one of its weights is not a finite number");
}

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** Writes the least bfloat16 that is not below `scale`, and returns it. */
function writeScale(scale: number, out: Uint8Array, at: number): number {
  float[0] = scale;
  const half = (floatBits[0]! + 0xffff) >>> 16;
  [out[at], out[at + 1], floatBits[0]] = [half & 255, half >> 8, half << 16];
  return float[0];
}

export const tableRowBytes = (dimensions: number, bits: number) => 2 + (dimensions * bits) / 8;

export function writeTableRow(row: Float32Array, bits: 4 | 8, out: Uint8Array, at: number): void {
  const most = largest(row);
  if (bits === 8) {
    const inverse = 1 / writeScale(most / 127, out, at);
    for (let i = 0; i < row.length; i++) out[at + 2 + i] = Math.floor(row[i]! * inverse + 0.5);
    return;
  }
  let squares = 1e-40;
  for (let i = 0; i < row.length; i++) squares += row[i]! * row[i]!;
  // An outlier costs more when it is clipped than the coarser steps cost that reach towards it.
  const normal = Math.sqrt(squares / row.length) / DEVIATION;
  const inverse = 1 / writeScale(Math.max(normal, (normal + most / 127) / 2), out, at);
  const nearest = (value: number) => NEAREST[Math.max(0, Math.min(255, Math.floor(value * inverse + 128)))]!;
  for (let i = 0; i < row.length; i += 2) out[at + 2 + i / 2] = nearest(row[i]!) | (nearest(row[i + 1]!) << 4);
}

/** Writes the weights of one output as a column of a row-major matrix, and returns their scale. */
export function writeColumn(row: Float32Array, out: Uint8Array, column: number): number {
  const [scale, columns] = [largest(row) / LINEAR_LIMIT, out.length / row.length];
  for (let i = 0; i < row.length; i++) out[i * columns + column] = Math.floor(row[i]! / scale + 0.5);
  return scale;
}
