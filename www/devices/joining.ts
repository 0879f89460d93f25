// Turning sync on and off, and replacing the key.
import { generateKey, MemoryError, openMemory } from "purrsist";
import { getMemory } from "../app/memory.ts";
import { Explained } from "../app/report.ts";
import { devices as words } from "../languages/words.ts";
import type { Invitation } from "./invitation.ts";
import { link, type Relay, saveLink } from "./link.ts";

/** Tries the relay with an empty memory, so that a wrong address, token or key changes nothing. */
async function tryOut(key: string, sync: Relay): Promise<void> {
  const empty = { storage: "memory", embedder: false, key } as const;
  const keyed = await openMemory(empty).catch((cause) => {
    throw cause instanceof MemoryError && cause.code === "invalid_argument" ? new Explained(words.mistyped) : cause;
  });
  await keyed.close();
  const memory = await openMemory({ ...empty, sync });
  // The first record that arrives is proof enough.
  const arrived = new Promise((resolve) => memory.on("change", resolve));
  await Promise.race([memory.sync(), arrived]).finally(() => memory.close({ abort: true }));
}

/** With no key, this device's own is used, or a new one. */
export async function join({ key: given, ...relay }: Invitation): Promise<void> {
  if (!/^https?:\/\//.test(relay.url) || !URL.canParse(relay.url)) throw new Explained(words.badAddress);
  if (!relay.token) throw new Explained(words.noToken);
  const own = link.peek()?.key;
  const key = given || own || (await generateKey());
  await tryOut(key, relay).catch((cause) => {
    throw !given && cause instanceof MemoryError && cause.code === "wrong_key" ? new Explained(words.taken) : cause;
  });
  // The store must have finished changing to its present key before it is given another.
  await getMemory().catch(() => {});
  saveLink({ key, relay, previousKey: bare(own) === bare(key) ? undefined : own });
}

const bare = (key = "") => key.toLowerCase().replace(/[^a-z\d]/g, "");

export function leave(): void {
  saveLink({ ...link.peek()!, relay: undefined });
}

/** Shuts out a lost device. The others need the new key. */
export async function replaceKey(): Promise<void> {
  await (await getMemory()).sync();
  const { key: previousKey, relay } = link.peek()!;
  saveLink({ key: await generateKey(), previousKey, relay });
}
