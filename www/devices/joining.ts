// Turning sync on and off, and replacing the key.
import { deleteUser, generateKey, MemoryError, openMemory } from "purrsist";
import { getMemory, USER } from "../app/memory.ts";
import { Explained } from "../app/report.ts";
import { devices as words } from "../languages/words.ts";
import type { Invitation } from "./invitation.ts";
import { link, type Relay, saveLink } from "./link.ts";

const EMPTY = { storage: "memory", embedder: false } as const;

async function checkSpelling(key: string): Promise<void> {
  const keyed = await openMemory({ ...EMPTY, key }).catch((cause) => {
    throw cause instanceof MemoryError && cause.code === "invalid_argument" ? new Explained(words.mistyped) : cause;
  });
  await keyed.close();
}

/** Only one previous key is kept. So keys change one at a time, in all tabs, and the store follows each. */
const changingKey = (change: () => Promise<void>) =>
  navigator.locks.request("inglenook.key", async () => {
    await getMemory();
    await change();
    await getMemory();
  });

/** Tries the relay with an empty memory, so that a wrong address, token or key changes nothing. */
async function tryOut(key: string, sync: Relay): Promise<void> {
  await checkSpelling(key);
  const memory = await openMemory({ ...EMPTY, key, sync });
  // The first record that arrives is proof enough.
  const arrived = new Promise((resolve) => memory.on("change", resolve));
  await Promise.race([memory.sync(), arrived]).finally(() => memory.close({ abort: true }));
}

/** With no key, this device's own is used, or a new one. */
export async function join({ key: given, ...relay }: Invitation): Promise<void> {
  if (!/^https?:\/\//.test(relay.url) || !URL.canParse(relay.url)) throw new Explained(words.badAddress);
  if (!relay.token) throw new Explained(words.noToken);
  const key = given || link.peek()?.key || (await generateKey());
  await tryOut(key, relay).catch((cause) => {
    throw !given && cause instanceof MemoryError && cause.code === "wrong_key" ? new Explained(words.taken) : cause;
  });
  await changingKey(async () => {
    const own = link.peek();
    saveLink({ key, relay, previousKey: bare(own?.key) === bare(key) ? own?.previousKey : own?.key });
  });
}

const bare = (key = "") => key.toLowerCase().replace(/[^a-z\d]/g, "");

export function leave(): void {
  saveLink({ ...link.peek()!, relay: undefined });
}

/** Shuts out a lost device. The others need the new key. */
export async function replaceKey(): Promise<void> {
  const { key: previousKey, relay } = link.peek()!;
  await changingKey(async () => {
    await (await getMemory()).sync();
    const key = await generateKey();
    // Another tab may have replaced it meanwhile.
    if (link.peek()?.key === previousKey) saveLink({ key, previousKey, relay });
  });
}

/** Opens this device's memory with a key that was written down. It needs no relay. */
export async function unlock(key: string): Promise<void> {
  await checkSpelling(key);
  await (await openMemory({ user: USER, embedder: false, key })).close();
  saveLink({ key });
}

/** For a key that is lost for good. Books and places stay. */
export async function startAfresh(): Promise<void> {
  await deleteUser(USER);
  saveLink(undefined);
  await getMemory();
}
