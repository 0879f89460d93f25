// Reads a safetensors file as it arrives, a row at a time, so that it is never held whole.

import { unusable } from "./source.js";

export interface Tensor {
  name: string;
  shape: number[];
}

/** Takes the rows of a tensor in order. A row is valid until the next one comes. */
export type RowSink = (row: Float32Array, index: number) => void;

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const HEADER_BYTES = 16 * 1024 * 1024;
const FILE_BYTES = 5 * 1024 ** 3;
const WIDTHS: Record<string, number> = { F32: 4, F16: 2, BF16: 2 };

/** `choose` says where a tensor's rows go. It must refuse a shape that it does not expect. */
export async function readTensors(chunks: AsyncIterable<Uint8Array>, choose: (tensor: Tensor) => RowSink | undefined) {
  const input = new Input(chunks[Symbol.asyncIterator]());
  try {
    const length = await input.bytes(8);
    const headerBytes = new DataView(length.buffer).getBigUint64(0, true);
    if (headerBytes > HEADER_BYTES) damaged();
    let at = 0;
    for (const [name, { dtype, shape, data_offsets: offsets }] of parseHeader(await input.bytes(Number(headerBytes)))) {
      const size = offsets[1] - offsets[0];
      if (offsets[0] !== at || !(size >= 0)) damaged();
      if ((at += size) > FILE_BYTES) unusable("its model.safetensors is over the limit of 5 GiB");
      const sink = choose({ name, shape });
      if (!sink) {
        await input.skip(size);
        continue;
      }
      const width = WIDTHS[dtype] ?? unusable(`${name} is of type ${dtype}, not floating point`);
      const [rows, columns] = shape.length === 1 ? [1, shape[0]!] : [shape[0]!, shape[1]!];
      if (rows * columns * width !== size) damaged();
      const raw = new Uint8Array(columns * width);
      const decode = decoder(dtype, raw);
      for (let row = 0; row < rows; row++) {
        for (let filled = 0; (filled += input.take(raw, filled)) < raw.length;) await input.more();
        sink(decode(), row);
      }
    }
    // A pinned file's hash is checked when its end is read.
    if (!(await input.ended())) damaged();
  } finally {
    await input.close();
  }
}

function parseHeader(bytes: Uint8Array): [string, Entry][] {
  try {
    return Object.entries(JSON.parse(new TextDecoder().decode(bytes)) as Record<string, Entry>)
      .filter(([name]) => name !== "__metadata__")
      .toSorted(([, a], [, b]) => a.data_offsets[0] - b.data_offsets[0] || a.data_offsets[1] - b.data_offsets[1]);
  } catch {
    return damaged();
  }
}

function decoder(dtype: string, raw: Uint8Array): () => Float32Array {
  if (dtype === "F32") {
    const floats = new Float32Array(raw.buffer);
    return () => floats;
  }
  const halves = new Uint16Array(raw.buffer);
  const floats = new Float32Array(halves.length);
  const bits = new Uint32Array(floats.buffer);
  return () => {
    if (dtype === "BF16") halves.forEach((half, index) => (bits[index] = half << 16));
    else halves.forEach((half, index) => (floats[index] = fromFloat16(half)));
    return floats;
  };
}

function fromFloat16(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return Number.NaN;
  return (bits >> 15 ? -1 : 1) * (exponent ? (1024 + fraction) << (exponent - 1) : fraction) * 2 ** -24;
}

function damaged(): never {
  return unusable("its model.safetensors is cut short, damaged or not in that format");
}

class Input {
  readonly #chunks: AsyncIterator<Uint8Array>;
  #chunk: Uint8Array = new Uint8Array();

  constructor(chunks: AsyncIterator<Uint8Array>) {
    this.#chunks = chunks;
  }

  /** Copies what has arrived into `out` from `at` on, and says how much that was. */
  take(out: Uint8Array, at: number): number {
    const part = this.#chunk.subarray(0, out.length - at);
    out.set(part, at);
    this.#chunk = this.#chunk.subarray(part.length);
    return part.length;
  }

  async more(): Promise<void> {
    if (await this.ended()) damaged();
  }

  async ended(): Promise<boolean> {
    while (this.#chunk.length === 0) {
      const next = await this.#chunks.next();
      if (next.done) return true;
      this.#chunk = next.value;
    }
    return false;
  }

  async bytes(length: number): Promise<Uint8Array> {
    const out = new Uint8Array(length);
    for (let filled = 0; (filled += this.take(out, filled)) < length;) await this.more();
    return out;
  }

  async skip(length: number): Promise<void> {
    while (length > this.#chunk.length) {
      length -= this.#chunk.length;
      this.#chunk = new Uint8Array();
      await this.more();
    }
    this.#chunk = this.#chunk.subarray(length);
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}
