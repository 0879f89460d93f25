// One user's blobs in a `Store`: by name, and in the order of their arrival.
//
//   h                      the head
//   i POSITION             a blob's name
//   b NAME                 its position, size and sender, and its first piece
//   u NAME SENDER          the same for one that is on its way. Two tabs may send it at once, each sealed differently
//   p NAME SENDER START    a further piece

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
  position: number;
  size: number;
  received: number;
  /** The handle that sent it, padded. */
  sender: string;
  first: Uint8Array;
}

export const EMPTY: Head = { digest: "0".repeat(32), position: 0, bytes: 0 };
const [NUMBERS, SENDER] = [24, 32];
/** How many unfinished blobs one request drops at most. */
const UNFINISHED = 16;
/** What a blob costs beside its bytes, so that tiny ones cannot fill a disk unseen. */
const OVERHEAD = 128;

const [encode, decode] = [
  (text: string) => new TextEncoder().encode(text),
  (bytes: Uint8Array) => new TextDecoder().decode(bytes),
];
const digits = (number: number) => number.toString(16).padStart(14, "0");
const HEAD = encode("h");
const placeKey = (position: number) => encode(`i${digits(position)}`);
const blobKey = (name: string) => encode(`b${name}`);
const uploadKey = (name: string, sender: string) => encode(`u${name}${sender}`);
const pieceKey = (name: string, sender: string, start: number) => encode(`p${name}${sender}${digits(start)}`);
const xor = (a: string, b: string) => (BigInt(`0x${a}`) ^ BigInt(`0x${b}`)).toString(16).padStart(32, "0");

function pack({ position, size, received, sender, first }: Blob): Uint8Array {
  const packed = new Uint8Array(NUMBERS + SENDER + first.length);
  [position, size, received].forEach((number, n) => new DataView(packed.buffer).setFloat64(8 * n, number));
  packed.set(encode(sender), NUMBERS);
  packed.set(first, NUMBERS + SENDER);
  return packed;
}

function unpack(packed: Uint8Array): Blob {
  const number = (n: number) => new DataView(packed.buffer, packed.byteOffset).getFloat64(8 * n);
  const [sender, first] = [decode(packed.subarray(NUMBERS, NUMBERS + SENDER)), packed.subarray(NUMBERS + SENDER)];
  return { position: number(0), size: number(1), received: number(2), sender, first };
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

  /** The first blobs past a position. There may be fewer than `limit` even if more follow. */
  async after(position: number, limit: number): Promise<{ position: number; name: string }[]> {
    const entries = await this.#store.scan({ start: placeKey(position + 1), end: encode("j"), limit });
    return entries.map(([key, name]) => ({ position: Number.parseInt(decode(key).slice(1), 16), name: decode(name) }));
  }

  /** A blob's piece that begins at `start`. */
  async piece(name: string, start: number): Promise<Piece | undefined> {
    const blob = await this.#read(blobKey(name));
    if (!blob) return undefined;
    const bytes = start === 0 ? blob.first : (await this.#store.get([pieceKey(name, blob.sender, start)]))[0];
    return bytes && { name, start, size: blob.size, bytes };
  }

  async remove(name: string): Promise<void> {
    const blob = await this.#read(blobKey(name));
    if (!blob) return;
    this.#drop(blobKey(name), name, blob);
    this.#writes.push({ type: "delete", key: placeKey(blob.position) });
    this.head.digest = xor(this.head.digest, name);
  }

  /** No device knows the names of these, so they go with any erasure. A sender finds that out, and begins again. */
  async removeUnfinished(): Promise<void> {
    for (const [key, packed] of await this.#store.scan({ start: encode("u"), end: encode("v"), limit: UNFINISHED })) {
      this.#drop(key, decode(key).slice(1, -SENDER), unpack(packed));
    }
  }

  /** A blob that is here stays as it is. One that is unfinished begins again, or goes on where it stopped. */
  async put({ name, start, size, bytes }: Piece, handle: string): Promise<void> {
    const [sender, isWhole] = [handle.padEnd(SENDER, "-"), bytes.length === size];
    const [isHere, upload] = [await this.#read(blobKey(name)), uploadKey(name, sender)];
    let blob = isWhole ? undefined : await this.#read(upload);
    if (blob && (isHere || start === 0)) this.#drop(upload, name, blob);
    if (isHere) return;
    if (start === 0) {
      blob = { position: 0, size, received: 0, sender, first: bytes };
      this.head.bytes += size + OVERHEAD;
    } else if (blob?.received === start && blob.size === size) {
      this.#writes.push({ type: "put", key: pieceKey(name, sender, start), value: bytes });
    } else {
      return;
    }
    blob.received += bytes.length;
    if (blob.received < size) return this.#write(upload, blob);

    // Positions follow the clock, so that after a restore from a backup none is given twice, and no cursor skips a blob.
    blob.position = this.head.position = Math.max(this.head.position + 1, Date.now() * 1000);
    this.head.digest = xor(this.head.digest, name);
    this.#writes.push({ type: "put", key: placeKey(blob.position), value: encode(name) });
    this.#write(blobKey(name), blob);
    if (!isWhole) this.#write(upload, undefined);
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

  async #read(key: Uint8Array): Promise<Blob | undefined> {
    if (this.#changed.has(decode(key))) return this.#changed.get(decode(key));
    const [packed] = await this.#store.get([key]);
    return packed && unpack(packed);
  }

  #write(key: Uint8Array, blob: Blob | undefined): void {
    this.#writes.push(blob ? { type: "put", key, value: pack(blob) } : { type: "delete", key });
    this.#changed.set(decode(key), blob);
  }

  #drop(key: Uint8Array, name: string, { sender, size, first }: Blob): void {
    const [start, end] = [pieceKey(name, sender, 0), pieceKey(name, sender, size)];
    if (first.length < size) this.#writes.push({ type: "deleteRange", start, end });
    this.#write(key, undefined);
    this.head.bytes -= size + OVERHEAD;
    this.#erases = true;
  }
}
