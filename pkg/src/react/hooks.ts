// Reads that follow the memory's changes.

import { useEffect, useState } from "react";
import type { Progress, SyncStatus } from "../events.js";
import { follow, listUpTo, type Outcome } from "../follow.js";
import type {
  Item,
  ListOptions,
  Profile,
  ProfileOptions,
  Query,
  SearchOptions,
  SearchResult,
} from "../generated/types.js";
import type { Memory, Stats } from "../memory.js";
import { useStable } from "./options.js";
import { useOpened } from "./provider.js";

export interface Read<Data> {
  /** The latest answer. It stays while other inputs are being read, but never once the memory is another. */
  data: Data | undefined;
  error: Error | undefined;
  /** There is no answer for the present inputs yet. */
  loading: boolean;
}

/** Runs `read` now, when the memory changes, and when the data in `inputs` does. */
export function useRead<Data>(read: (memory: Memory) => Promise<Data>, inputs: unknown[] = []): Read<Data> {
  const { memory, error } = useOpened();
  const asked = useStable(inputs);
  const [state, setState] = useState<{ memory: Memory; asked: unknown; outcome: Outcome<Data> }>();
  useEffect(
    () =>
      memory &&
      follow(
        memory,
        () => read(memory),
        (outcome) => setState({ memory, asked, outcome }),
      ).stop,
    [memory, asked],
  );
  const own = memory && state?.memory === memory ? state : undefined;
  return { data: own?.outcome.data, error: error ?? own?.outcome.error, loading: !error && own?.asked !== asked };
}

/** A blank query is not searched for, and has no `data`. */
export function useSearch(query: Query, options?: SearchOptions): Read<SearchResult | undefined> {
  const isBlank = typeof query === "string" && query.trim() === "";
  return useRead(async (memory) => (isBlank ? undefined : memory.search(query, options)), [query, options]);
}

export function useProfile(options?: ProfileOptions): Read<Profile> {
  return useRead((memory) => memory.profile(options), [options]);
}

export interface ListRead extends Read<Item[]> {
  hasMore: boolean;
  /** Adds `limit` more records to `data`. */
  loadMore(this: void): void;
}

export function useList(options: Omit<ListOptions, "cursor" | "offset"> = {}): ListRead {
  const asked = useStable(options);
  const [extra, setExtra] = useState({ asked, pages: 0 });
  const pages = extra.asked === asked ? extra.pages : 0;
  const count = (asked.limit ?? 100) * (pages + 1);
  const { data, ...rest } = useRead((memory) => listUpTo(memory, count, asked), [asked, count]);
  const loadMore = () => setExtra({ asked, pages: pages + 1 });
  return { ...rest, data: data?.items, hasMore: data?.hasMore ?? false, loadMore };
}

export interface Status {
  ready: boolean;
  /** Why the memory did not open, or cannot be read. Troubles of background work are in `stats.errors`. */
  error: Error | undefined;
  stats: Stats | undefined;
  sync: SyncStatus | undefined;
  /** The download, indexing or import that is under way. */
  progress: Progress | undefined;
}

export function useStatus(): Status {
  const { memory } = useOpened();
  const [events, setEvents] = useState(0);
  const [latest, setLatest] = useState<{ memory: Memory; progress: Progress }>();
  useEffect(() => {
    if (!memory) return;
    const count = () => setEvents((before) => before + 1);
    const listeners = [
      memory.on("sync", count),
      memory.on("error", count),
      memory.on("progress", (progress) => setLatest(isOver(progress) ? undefined : { memory, progress })),
    ];
    return () => listeners.forEach((off) => off());
  }, [memory]);
  const { data: stats, error } = useRead((open) => open.stats(), [events]);
  const progress = memory && latest?.memory === memory ? latest.progress : undefined;
  return { ready: memory !== undefined, error, stats, sync: stats?.sync, progress };
}

const isOver = (progress: Progress) => ("done" in progress ? progress.done : progress.loaded) === progress.total;
