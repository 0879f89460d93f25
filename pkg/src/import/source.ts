// Each kind of source as a series of bytes.

import { causedBy, failure } from "./failure.js";
import type { ImportSource } from "./types.js";

export interface Source {
  total: number | undefined;
  /** The next bytes, or `undefined` at the end. */
  read(): Promise<Uint8Array | undefined>;
  /** Lets go of a source that may not have ended. It does not wait, because the source may have stalled. */
  release(): void;
}

const SLICE_BYTES = 2 ** 20;

/** Unlike `instanceof`, this also knows the values of another frame or realm. */
const kindOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);

const refuse = () => failure("invalid_argument", "import takes a string, bytes, a Blob or a stream of bytes.");

function bytesOf(value: unknown): Uint8Array | undefined {
  if (typeof value === "string") return new TextEncoder().encode(value);
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return kindOf(value) === "ArrayBuffer" ? new Uint8Array(value as ArrayBuffer) : undefined;
}

async function* slices(blob: Blob) {
  for (let at = 0; at < blob.size; at += SLICE_BYTES) yield blob.slice(at, at + SLICE_BYTES).arrayBuffer();
}

type Parts = { next(): Promise<{ done?: boolean; value?: unknown }> | IteratorResult<unknown>; return?(): unknown };

function partsOf(source: ImportSource): [Parts, total?: number] | undefined {
  const bytes = bytesOf(source);
  if (bytes) return [[bytes].values(), bytes.length];
  if (["Blob", "File"].includes(kindOf(source))) return [slices(source as Blob), (source as Blob).size];
  if (kindOf(source) === "ReadableStream") {
    // Safari cannot iterate over a stream.
    const reader = (source as ReadableStream).getReader();
    return [{ next: () => reader.read(), return: () => reader.cancel() }];
  }
  if (Symbol.asyncIterator in Object(source)) return [(source as AsyncIterable<unknown>)[Symbol.asyncIterator]()];
  return undefined;
}

/** A source that is another memory's export fails with that memory's error. */
const unreadable = (thrown: unknown) =>
  (thrown as Error | undefined)?.name === "MemoryError"
    ? thrown
    : causedBy(thrown, "invalid_argument", "The source could not be read");

export function openSource(source: ImportSource): Source {
  let opened: ReturnType<typeof partsOf>;
  try {
    opened = partsOf(source);
  } catch (thrown) {
    throw unreadable(thrown);
  }
  if (!opened) throw refuse();
  const [parts, total] = opened;
  const [next, release] = [async () => parts.next(), async () => parts.return?.()];
  return {
    total,
    async read() {
      const { done, value } = await next().catch((thrown: unknown) => Promise.reject(unreadable(thrown)));
      return done ? undefined : (bytesOf(value) ?? Promise.reject(refuse()));
    },
    release: () => void release().catch(() => {}),
  };
}
