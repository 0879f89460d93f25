// A read of the memory that is made again when that changes.
import { useEffect, useState } from "preact/hooks";
import type { Memory } from "purrsist";
import { getMemory, memoryVersion } from "../app/memory.ts";
import { report } from "../app/report.ts";

/** Indexing a book is a burst of changes, and each read would hold it up. */
const REST_MS = 150;

export function useRead<Data>(read: (memory: Memory) => Promise<Data>): Data | undefined {
  const [data, setData] = useState<Data>();
  useEffect(() => {
    const timer = setTimeout(() => getMemory().then(read).then(setData, report), data === undefined ? 0 : REST_MS);
    return () => clearTimeout(timer);
  }, [memoryVersion.value]);
  return data;
}
