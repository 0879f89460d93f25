// The relay of one user. It keeps blobs that it cannot read, and hands out those past a cursor.

import { toBase64url, toHex } from "../libraries/bytes.js";
import type { Store } from "../store/store.js";
import { parseRelayRequest, type Piece, type RelayRequest } from "./relay-request.js";
import { type Head, Shelf } from "./shelf.js";

export interface RelayLimits {
  /** The largest request, and all of one user's blobs. */
  bodyBytes: number;
  storedBytes: number;
}

interface Answer {
  outcome: "done" | "behind" | "full" | "locked";
  pieces?: Piece[];
  names?: string[];
  position?: number;
  more?: boolean;
}

const REPLY_BYTES = 1 << 20;
const REPLY_BLOBS = 1024;
const REPLY_NAMES = 20_000;
/** Under the idle timeouts of most proxies. */
const WAIT_MS = 25_000;
const MOST_WAITERS = 64;
/** The room past the limit for an erasure: this share of the limit, and at least this many bytes. */
const [ERASING_SHARE, ERASING_BYTES] = [0.1, 1 << 20];

const lockOf = async (pass: Uint8Array<ArrayBuffer>) =>
  toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", pass)));

export class Relay {
  readonly #store: Store;
  /** Requests take turns at the store. */
  #turn: Promise<unknown> = Promise.resolve();
  readonly #waiters = new Set<{ handle: string; after: number; end(changed: boolean): void }>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Takes a request's body, and gives the reply's. */
  async answer(body: string, limits: RelayLimits): Promise<string> {
    const request = parseRelayRequest(JSON.parse(body));
    const lock = await lockOf(request.pass);
    let waiting: Promise<number | undefined> | undefined;
    const perform = (asked: RelayRequest) =>
      this.#inTurn(async (shelf): Promise<[Answer, Head | undefined]> => {
        if ((shelf.head.lock ?? lock) !== lock) return [{ outcome: "locked" }, undefined];
        if (asked.digest !== shelf.head.digest) return [await this.#perform(asked, shelf, lock, limits), shelf.head];
        waiting = this.#wait(asked);
        return [{ outcome: "done" }, shelf.head];
      });
    let [answer, head] = await perform(request);
    const after = await waiting;
    if (after !== undefined) [answer, head] = await perform({ ...request, after, digest: undefined });
    const { outcome, pieces = [], names = [], position = head?.position ?? 0, more = false } = answer;
    return JSON.stringify({
      outcome,
      pieces: pieces.map((piece) => ({ ...piece, bytes: toBase64url(piece.bytes) })),
      names,
      position,
      more,
      digest: head?.digest ?? "0".repeat(32),
      now: Date.now(),
      limit: limits.bodyBytes,
    });
  }

  /** Removes all blobs, and forgets the pass. */
  async erase(): Promise<void> {
    await this.#inTurn(async (shelf) => {
      shelf.removeAll();
      await shelf.commit();
    });
    this.wake();
  }

  /** Answers those who wait. The handle that has written goes on waiting, past its own blobs. */
  wake(writer?: { handle: string; position: number }): void {
    for (const waiter of this.#waiters) {
      if (waiter.handle === writer?.handle) waiter.after = writer.position;
      else waiter.end(true);
    }
  }

  #inTurn<Result>(work: (shelf: Shelf) => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(async () => work(await Shelf.open(this.#store)));
    this.#turn = result.catch(() => {});
    return result;
  }

  /** Resolves to the position up to which the handle has read, or to nothing if nothing has changed. */
  #wait({ handle, after }: RelayRequest): Promise<number | undefined> {
    if (this.#waiters.size >= MOST_WAITERS) this.#waiters.values().next().value!.end(false);
    return new Promise((resolve) => {
      const timer = setTimeout(() => waiter.end(false), WAIT_MS);
      const waiter = {
        handle,
        after,
        end: (changed: boolean) => {
          clearTimeout(timer);
          this.#waiters.delete(waiter);
          resolve(changed ? waiter.after : undefined);
        },
      };
      this.#waiters.add(waiter);
    });
  }

  async #perform(request: RelayRequest, shelf: Shelf, lock: string, limits: RelayLimits): Promise<Answer> {
    const { verb, after, names, pieces, next } = request;
    if (verb === "get") return { outcome: "done", ...(await read(shelf, names, request.start)) };

    const newer = await shelf.after(after, verb === "list" ? REPLY_NAMES : REPLY_BLOBS);
    const upTo = async (count: number) => {
      const position = newer[count - 1]?.position;
      return position && (await shelf.after(position, 1)).length > 0 ? { position, more: true } : {};
    };
    const newNames = newer.map(({ name }) => name);
    if (verb === "list") return { outcome: "done", names: newNames, ...(await upTo(newer.length)) };
    // A device must have read all before it writes. So it never sends what another has erased.
    if (newer.length > 0 && next) return { outcome: "behind" };
    if (newer.length > 0 || verb === "wait") {
      const found = await read(shelf, newNames, 0);
      return { outcome: "behind", pieces: found.pieces, ...(await upTo(found.pieces.length + found.names.length)) };
    }
    if (!next && names.length + pieces.length === 0) return { outcome: "done" };

    const before = { ...shelf.head };
    if (next) shelf.removeAll();
    for (const name of names) await shelf.remove(name);
    if (names.length > 0) await shelf.removeUnfinished();
    for (const piece of pieces) await shelf.put(piece, request.handle);
    const room = limits.storedBytes + (request.frees ? Math.max(ERASING_BYTES, limits.storedBytes * ERASING_SHARE) : 0);
    if (shelf.head.bytes > Math.max(room, before.bytes)) {
      shelf.head = before;
      return { outcome: "full" };
    }
    shelf.head.lock = next ? await lockOf(next) : lock;
    await shelf.commit();
    if (next || shelf.head.digest !== before.digest)
      this.wake({ handle: request.handle, position: shelf.head.position });
    return { outcome: "done" };
  }
}

/** The first of these blobs that fill a reply, and the names that were passed over. Only the last may be unfinished. */
async function read(shelf: Shelf, wanted: string[], start: number): Promise<{ pieces: Piece[]; names: string[] }> {
  const [pieces, names]: [Piece[], string[]] = [[], []];
  let bytes = 0;
  for (const [n, name] of wanted.slice(0, REPLY_BLOBS).entries()) {
    const piece = await shelf.piece(name, n === 0 ? start : 0);
    if (piece) pieces.push(piece);
    else names.push(name);
    if (piece && ((bytes += piece.bytes.length) >= REPLY_BYTES || piece.start + piece.bytes.length < piece.size)) break;
  }
  return { pieces, names };
}
