// How this screen talks to the memory: reads that follow its changes, and actions that report their failures.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Item, ListOptions, Memory } from "purrsist";
import { getMemory, memoryVersion } from "../app/memory.ts";
import { messageOf } from "../app/report.ts";

/** Indexing a book is a burst of changes, and each read would hold it up. */
const REST_MS = 150;

/** Reads now, when `inputs` change and when the memory does. The last answer stays until the next arrives. */
export function useRead<T>(read: (memory: Memory) => Promise<T>, inputs: unknown[]): { data?: T; error?: string } {
  const [state, setState] = useState<{ data?: T; error?: string }>({});
  useEffect(() => {
    let [wanted, stale, running] = [true, false, false];
    const refresh = async () => {
      stale = true;
      if (running) return;
      running = true;
      while (stale) {
        stale = false;
        const next = await getMemory()
          .then(read)
          .then(
            (data) => ({ data }),
            (error) => ({ error: messageOf(error) }),
          );
        if (!wanted) return;
        setState(next);
        if (stale) await new Promise((resolve) => setTimeout(resolve, REST_MS));
      }
      running = false;
    };
    const stop = memoryVersion.subscribe(() => void refresh());
    return () => {
      wanted = false;
      stop();
    };
  }, inputs);
  return state;
}

/** Runs one action at a time, so that a double click does it once. */
export function useAction() {
  const running = useRef(false);
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(action: (memory: Memory) => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    const error = await getMemory()
      .then(action)
      .then(() => undefined, messageOf);
    running.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}

export async function* everyItem(memory: Memory, options: ListOptions): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await memory.list({ ...options, limit: 500, cursor });
    yield* page.items;
    cursor = page.cursor;
  } while (cursor);
}

/** The latest `count` records, and whether there are more. */
export async function latest(memory: Memory, count: number, options: ListOptions = {}) {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await memory.list({ ...options, order: "desc", limit: Math.min(count - items.length, 500), cursor });
    items.push(...page.items);
    cursor = page.cursor;
  } while (cursor && items.length < count);
  return { items, more: cursor !== undefined };
}

/** Those of these records that still exist. */
export async function itemsOf(memory: Memory, ids: (string | undefined)[]): Promise<Item[]> {
  const items = await Promise.all([...new Set(ids)].map((id) => (id === undefined ? id : memory.get(id))));
  return items.filter((item) => item !== undefined);
}
