// What ties this device to the reader's others: the key and the relay. They are kept in this site's localStorage.
import { signal } from "@preact/signals";
import type { OpenOptions, SyncStatus } from "purrsist";

export interface Relay {
  url: string;
  token: string;
}

export interface Link {
  /** It stays when sync is turned off, because the memory is encrypted with it. */
  key: string;
  /** The key before it, until the memory and the relay have both changed over. */
  previousKey?: string;
  relay?: Relay;
}

const STORAGE_KEY = "inglenook.sync";

export const link = signal<Link | undefined>(load());
/** The memory is encrypted with a key that this browser does not have. */
export const isLocked = signal(false);
export const syncStatus = signal<SyncStatus | undefined>(undefined);

function load(): Link | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "") as Link;
    return typeof stored.key === "string" ? stored : undefined;
  } catch {
    return undefined;
  }
}

/** Throws if the browser refuses to store it, so nothing is encrypted with a key that would be lost. */
export function saveLink(next: Link | undefined): void {
  if (next) localStorage.setItem(STORAGE_KEY, JSON.stringify(next));
  else localStorage.removeItem(STORAGE_KEY);
  link.value = next;
}

/** Drops the previous key. The open memory has no more use for it, so it need not be opened again. */
export function settleKey(): void {
  const stored = load();
  if (!stored?.previousKey || stored.key !== link.peek()?.key) return;
  localStorage.setItem(STORAGE_KEY, JSON.stringify({ ...stored, previousKey: undefined }));
}

export function optionsOf(linked: Link | undefined): Pick<OpenOptions, "key" | "previousKey" | "sync"> {
  if (!linked) return {};
  const { key, previousKey, relay } = linked;
  return { key, ...(previousKey && { previousKey }), ...(relay && { sync: relay }) };
}

addEventListener("storage", ({ key }) => {
  if (key === STORAGE_KEY) link.value = load();
});
