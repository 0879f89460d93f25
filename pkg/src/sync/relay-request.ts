// What a device may ask of its relay. docs/sync.md describes it.

import { fromBase64url } from "../libraries/bytes.js";
import { fields, invalid } from "../checks.js";

export interface Piece {
  name: string;
  start: number;
  /** That of the whole blob. */
  size: number;
  bytes: Uint8Array;
}

export interface RelayRequest {
  verb: (typeof VERBS)[number];
  pass: Uint8Array<ArrayBuffer>;
  handle: string;
  after: number;
  pieces: Piece[];
  names: string[];
  /** It is part of an erasure. */
  frees: boolean;
  start: number;
  digest: string | undefined;
  next: Uint8Array<ArrayBuffer> | undefined;
}

const VERBS = ["exchange", "list", "get", "wait", "rekey"] as const;
const LARGEST_BLOB = 96 << 20;
/** A store's values are under 1 MB. */
const LARGEST_PIECE = 900_000;
const MOST_ITEMS = 30_000;

const wrong = (field: string) => invalid(`The ${field} of this request to the relay is not what a device sends.`);

function count(value: unknown, field: string, most = Number.MAX_SAFE_INTEGER): number {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= most ? value : wrong(field);
}

function bytes(value: unknown, field: string, least: number, most: number): Uint8Array<ArrayBuffer> {
  try {
    const decoded = fromBase64url(value as string);
    if (decoded.length >= least && decoded.length <= most) return decoded;
  } catch {
    // Refused below.
  }
  return wrong(field);
}

const name = (value: unknown) => (typeof value === "string" && /^[0-9a-f]{32}$/.test(value) ? value : wrong("name"));

function list<Item>(value: unknown, field: string, read: (item: unknown) => Item): Item[] {
  return Array.isArray(value) && value.length <= MOST_ITEMS ? value.map((item) => read(item)) : wrong(field);
}

function piece(value: unknown): Piece {
  const given = fields(value, "A piece", ["name", "start", "size", "bytes"]);
  const size = count(given.size, "size", LARGEST_BLOB);
  const start = count(given.start, "start", size);
  return {
    name: name(given.name),
    start,
    size,
    bytes: bytes(given.bytes, "bytes", 1, Math.min(size - start, LARGEST_PIECE)),
  };
}

export function parseRelayRequest(body: unknown): RelayRequest {
  const known = ["verb", "pass", "handle", "after", "pieces", "names", "frees", "start", "digest", "next"];
  const {
    verb,
    pass,
    handle,
    after = 0,
    pieces = [],
    names = [],
    start = 0,
    frees,
    digest,
    next,
  } = fields(body, "The body", known);
  return {
    verb: VERBS.find((each) => each === verb) ?? wrong("verb"),
    pass: bytes(pass, "pass", 32, 32),
    handle: typeof handle === "string" && /^[0-9a-z]{1,32}$/.test(handle) ? handle : wrong("handle"),
    after: count(after, "after", Number.MAX_SAFE_INTEGER - 1),
    pieces: list(pieces, "pieces", piece),
    names: list(names, "names", name),
    frees: frees === true,
    start: count(start, "start", LARGEST_BLOB),
    digest: verb === "wait" ? name(digest) : undefined,
    next: verb === "rekey" ? bytes(next, "next", 32, 32) : undefined,
  };
}
