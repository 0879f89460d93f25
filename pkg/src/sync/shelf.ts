// One user's blobs in a `Store`: by name, and in the order of their arrival.
//
//   h                    the head
//   i POSITION           a whole blob's name
//   d NAME START         a piece. The first begins with the blob's position and size, and with how much of it has come

import { MemoryError } from "../error.js";
import type { Store, StoreWrite } from "../store/store.js";
import type { Piece } from "./relay-request.js";

export interface Head {
  /** The hash of the pass. The first device that stores something sets it. */
  lock?: string;
  /** The XOR of all names. */
  digest: string;
  /** The last position that was given. */
  position: number;
  bytes: number;
}

interface Blob {
  /** 0 until all of it has come. */
  position: number;
  size: number;
  received: number;
  first: Uint8Array;
}

export const EMPTY: Head = { digest: "0".repeat(32), position: 0, bytes: 0 };
const FRONT = 24;
/** What a blob costs beside its bytes, so that tiny ones cannot fill a disk unseen. */
const OVERHEAD = 128;

const [encode, decode] = [
  (text: string) => new TextEncoder().encode(text),
  (bytes: Uint8Array) => new TextDecoder().decode(bytes),
];
const digits = (number: number) => number.toString(16).padStart(14, "0");
const HEAD = encode("h");
const placeKey = (position: number) => encode(`i${digits(position)}`);
const pieceKey = (name: string, start: number) => encode(`d${name}${digits(start)}`);
const xor = (a: string, b: string) => (BigInt(`0x${a}`) ^ BigInt(`0x${b}`)).toString(16).padStart(32, "0");

function pack({ position, size, received, first }: Blob): Uint8Array {
  const packed = new Uint8Array(FRONT + first.length);
  [position, size, received].forEach((number, n) => new DataView(packed.buffer).setFloat64(8 * n, number));
  packed.set(first, FRONT);
  return packed;
}

function unpack(packed: Uint8Array): Blob {
  const number = (n: number) => new DataView(packed.buffer, packed.byteOffset).getFloat64(8 * n);
  return { position: number(0), size: number(1), received: number(2), first: packed.subarray(FRONT) };
}

/** The blobs as one request finds them, and its changes until `commit`. */
export class Shelf {
  head: Head;
  readonly #store: Store;
  readonly #guard: Uint8Array | undefined;
  readonly #writes: StoreWrite[] = [];
  readonly #changed = new Map<string, Blob | undefined>();
  #erases = false;

  private constructor(store: Store, guard: Uint8Array | undefined) {
    this.#store = store;
    this.#guard = guard;
    this.head = guard ? (JSON.parse(decode(guard)) as Head) : { ...EMPTY };
  }

  static async open(store: Store): Promise<Shelf> {
    return new Shelf(store, (await store.get([HEAD]))[0]);
  }

  /** The first whole blobs past a position. There may be fewer than `limit` even if more follow. */
  async after(position: number, limit: number): Promise<{ position: number; name: string }[]> {
    const entries = await this.#store.scan({ start: placeKey(position + 1), end: encode("j"), limit });
    return entries.map(([key, name]) => ({ position: Number.parseInt(decode(key).slice(1), 16), name: decode(name) }));
  }

  /** A whole blob's piece that begins at `start`. */
  async piece(name: string, start: number): Promise<Piece | undefined> {
    const blob = await this.#blob(name);
    if (!blob?.position) return undefined;
    const bytes = start === 0 ? blob.first : (await this.#store.get([pieceKey(name, start)]))[0];
    return bytes && { name, start, size: blob.size, bytes };
  }

  async remove(name: string): Promise<void> {
    const blob = await this.#blob(name);
    if (!blob) return;
    this.#writes.push({ type: "deleteRange", start: pieceKey(name, 0), end: pieceKey(name, blob.size) });
    if (blob.position) {
      this.#writes.push({ type: "delete", key: placeKey(blob.position) });
      this.head.digest = xor(this.head.digest, name);
    }
    this.head.bytes -= blob.size + OVERHEAD;
    this.#changed.set(name, undefined);
    this.#erases = true;
  }

  /** A blob that is here stays as it is. One that is unfinished begins again, or goes on where it stopped. */
  async put({ name, start, size, bytes }: Piece): Promise<void> {
    let blob = await this.#blob(name);
    if (blob?.position) return;
    if (start === 0) {
      await this.remove(name);
      blob = { position: 0, size, received: 0, first: bytes };
      this.head.bytes += size + OVERHEAD;
    } else if (blob?.received === start && blob.size === size) {
      this.#writes.push({ type: "put", key: pieceKey(name, start), value: bytes });
    } else {
      return;
    }
    blob.received += bytes.length;
    if (blob.received === size) {
      // Positions follow the clock, so that after a restore from a backup none is given twice, and no cursor skips a blob.
      blob.position = this.head.position = Math.max(this.head.position + 1, Date.now() * 1000);
      this.head.digest = xor(this.head.digest, name);
      this.#writes.push({ type: "put", key: placeKey(blob.position), value: encode(name) });
    }
    this.#writes.push({ type: "put", key: pieceKey(name, 0), value: pack(blob) });
    this.#changed.set(name, blob);
  }

  removeAll(): void {
    this.#writes.push({ type: "deleteRange", start: Uint8Array.of(0), end: Uint8Array.of(0xff) });
    this.head = { ...EMPTY, position: this.head.position };
    this.#erases = true;
  }

  async commit(): Promise<void> {
    const writes = [...this.#writes, { type: "put", key: HEAD, value: encode(JSON.stringify(this.head)) } as const];
    if (await this.#store.commit({ guard: { key: HEAD, value: this.#guard }, writes, erases: this.#erases })) return;
    throw new MemoryError("storage_busy", "Another server wrote to this relay at the same time. Try again.");
  }

  async #blob(name: string): Promise<Blob | undefined> {
    if (this.#changed.has(name)) return this.#changed.get(name);
    const [packed] = await this.#store.get([pieceKey(name, 0)]);
    return packed && unpack(packed);
  }
}
