// What the Worker's handler takes from Cloudflare, made of a folder. Its memories are the ones that `openMemory` opens.

import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { loadEngine } from "../node/engine-wasm.js";
import type { Env } from "../cloudflare/env.js";
import { readSettings } from "../cloudflare/object/settings.js";
import { outcome, type UserStub } from "../cloudflare/stub.js";
import { ADDS, full, fullness, grows, onlyRemoves } from "../cloudflare/writes.js";
import { RUN_JSON } from "../command.js";
import { keepOpen } from "../keep-open.js";
import type { Memory } from "../memory.js";
import { deleteUser, listUsers, openMemory } from "../node.js";
import { fileError } from "../store/sqlite.js";
import { openLedger } from "./ledger.js";
import { Relays } from "./relays.js";

export interface Bindings {
  env: Env;
  /** Answers the devices that wait, so that their requests can end. */
  wake(): Promise<void>;
  close(): Promise<void>;
}

export async function openBindings(folder: string, variables: Record<string, string | undefined>): Promise<Bindings> {
  await loadEngine();
  const { options, maxBytes } = readSettings(variables as unknown as Env, Number.MAX_SAFE_INTEGER);
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch((thrown: unknown) =>
    Promise.reject(fileError(thrown, folder)),
  );
  const storage = { path: folder };
  const { users, counters, credentials, revokeAll, close } = await openLedger(join(folder, "server.sqlite"));
  if (users.list(0, 1).count === 0) for (const user of await listUsers({ storage })) users.add(user);
  const relays = new Relays(join(folder, "relay"));
  const memories = keepOpen(async (user) => {
    const memory = await openMemory({ ...options, user, storage });
    // An LLM endpoint's words could quote the user's.
    memory.on("error", ({ code }) => console.warn(`purrsist's background work waits: ${code}`));
    return memory;
  });

  async function call(memory: Memory, user: string, op: string, args: string): Promise<string> {
    const isLimited = maxBytes < Number.MAX_SAFE_INTEGER;
    if (isLimited && (op === "stats" || (grows(op) && !onlyRemoves(op, args)))) {
      const stats = await memory.stats();
      if (op === "stats") return JSON.stringify({ ...stats, fullness: fullness([{ ...stats, most: maxBytes }]) });
      if (stats.bytes >= maxBytes) throw full(maxBytes);
    }
    if (ADDS.has(op)) enlist(user);
    return memory[RUN_JSON](op, args);
  }
  const enlist = (user: string) => void (users.find(user) ?? users.add(user));

  const stubOf = (name: string): UserStub => ({
    call: (user, op, args) => outcome(() => memories.use(user, (memory) => call(memory, user, op, args))),
    work: (op) => outcome(() => memories.use(name, (memory) => memory[op]()).then(() => "done" as const)),
    relay: (user, body, limits) =>
      outcome(() => (enlist(user), relays.use(user, (relay) => relay.answer(body, limits)))),
    spend: (counter, amount, allowance) => outcome(async () => counters.spend(`${counter}:${name}`, amount, allowance)),
    credentials: (change) => outcome(async () => credentials(name, change)),
    erase: (user) =>
      outcome(async () => {
        revokeAll(user);
        await deleteUser(user, { storage });
        await relays.erase(user);
        users.remove(user);
        return null;
      }),
  });
  return {
    env: { ...variables, PURRSIST: { getByName: stubOf }, PURRSIST_DIRECTORY: { getByName: () => users } },
    wake: () => relays.wake(),
    close: () => Promise.all([memories.close(), relays.close()]).then(close),
  };
}
