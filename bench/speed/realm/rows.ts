// Carries the rows of a store that was built once to another storage. Each key and value follows its length.

import type { Storage, Store, StoreEntry, StoreWrite } from "../../../pkg/dist/store/store.js";

/** Sorts after every key that the engine writes. */
export const LAST_KEY = new Uint8Array(8).fill(255);

export function packRows(rows: StoreEntry[]): Uint8Array {
  const parts = rows.flat();
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + 4 + part.length, 0));
  const view = new DataView(bytes.buffer);
  let at = 0;
  for (const part of parts) {
    view.setUint32(at, part.length);
    bytes.set(part, at + 4);
    at += 4 + part.length;
  }
  return bytes;
}

function unpackRows(buffer: ArrayBuffer): StoreEntry[] {
  const [view, rows] = [new DataView(buffer), [] as StoreEntry[]];
  let at = 0;
  const next = () => new Uint8Array(buffer.slice(at + 4, (at += 4 + view.getUint32(at))));
  while (at < buffer.byteLength) rows.push([next(), next()]);
  return rows;
}

export async function copyRows(origin: string, name: string, target: Store): Promise<void> {
  for (let start: number[] = []; ;) {
    const response = await fetch(`${origin}/rows`, { method: "POST", body: JSON.stringify({ name, start }) });
    if (!response.ok) throw new Error(await response.text());
    const rows = unpackRows(await response.arrayBuffer());
    if (rows.length === 0) return;
    const writes = rows.map(([key, value]): StoreWrite => ({ type: "put", key, value }));
    if (!(await target.commit({ guard: { key: LAST_KEY }, writes, erases: false }))) throw new Error("A copy failed.");
    start = [...rows.at(-1)![0], 0];
  }
}

/** Makes `storage: "memory"` begin with the rows of the prepared store that `user` names. */
export function preloadMemoryStorage(origin: string, storage: Storage): void {
  const { open } = storage;
  storage.open = async (user) => {
    const store = await open(user);
    await copyRows(origin, user, store);
    return store;
  };
}
