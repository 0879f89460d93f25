// Which memory a command means, and opening it with no model and no LLM.

import { homedir } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { createApi } from "../api.js";
import { MemoryError } from "../error.js";
import { localHost } from "../host/host.js";
import type { Memory } from "../memory.js";
import { listUsers, openMemory } from "../node.js";
import { DEFAULT_FOLDER, nodePlatform } from "../node/platform.js";
import type { OpenOptions } from "../options.js";
import { UsageError, type Values } from "./command.js";
import { unlessInterrupted } from "./interrupt.js";

export const MEMORY = {
  user: {
    value: "NAME",
    short: "u",
    variable: "PURRSIST_USER",
    variableMustBeFilled: true,
    help: "Whose memory. Default: default",
  },
  storage: { value: "DIR", variable: "PURRSIST_STORAGE", help: `Its folder. Default: ${DEFAULT_FOLDER}` },
  embedder: {
    value: "MODEL",
    variable: "PURRSIST_EMBEDDER",
    help: "minilm (default), multilingual, none, a folder or a URL",
  },
  "time-zone": { value: "ZONE", variable: "PURRSIST_TIME_ZONE", help: "An IANA name. Default: this computer's" },
  "sync-url": {
    value: "URL",
    variable: "PURRSIST_SYNC_URL",
    help: "A relay. It needs $PURRSIST_KEY and $PURRSIST_SYNC_TOKEN",
  },
} as const;

type Which = Values<typeof MEMORY>;

const MOST_USERS_NAMED = 10;

/** An MCP client's settings pass through no shell, so `~` is expanded here. */
export const absolute = (path: string) => resolve(path.replace(/^~(?=$|[/\\])/, homedir));

export function locate({ user = "default", storage = DEFAULT_FOLDER }: Which) {
  return { user, storage: { path: absolute(storage) } };
}

/** Secrets come from the environment alone, because other users of a computer can read a command line. */
function secrets({ "sync-url": url }: Which): OpenOptions {
  const { PURRSIST_KEY: key, PURRSIST_PREVIOUS_KEY: previousKey, PURRSIST_SYNC_TOKEN: token = "" } = process.env;
  if (key?.trim() === "") throw new UsageError("PURRSIST_KEY is empty. Give it the key, or unset it.");
  if (url && !(key && token)) throw new UsageError("--sync-url needs PURRSIST_KEY and PURRSIST_SYNC_TOKEN.");
  return key ? { key, previousKey: previousKey || undefined, sync: url ? { url, token } : undefined } : {};
}

/** How long a command that has written waits for the relay. */
const SENDING_MS = 10_000;

/** Lends the memory, which is made if there is none, and then closes it. */
export async function withMemory<Result>(
  which: Which,
  use: (memory: Memory) => Promise<Result>,
  options: OpenOptions = {},
): Promise<Result> {
  const defaults = { timeZone: which["time-zone"], embedder: false, consolidate: false } as const;
  const own = options.storage ? {} : secrets(which);
  const memory = await openMemory({ ...locate(which), ...defaults, ...own, ...options }).catch(namingVariables);
  let hasWritten = false;
  memory.on("change", ({ origin }) => (hasWritten ||= origin === "call" || origin === "background"));
  try {
    const result = await use(memory);
    if (own.sync && hasWritten) await send(memory);
    return result;
  } finally {
    // A command has waited for all the work that it wants, or was interrupted.
    await memory.close({ abort: true });
  }
}

function namingVariables(error: MemoryError): never {
  if (error.code !== "missing_key" && error.code !== "wrong_key") throw error;
  const cure = "Put its key in PURRSIST_KEY, or in PURRSIST_PREVIOUS_KEY beside a new one";
  throw new MemoryError(
    error.code,
    `This memory ${error.code === "wrong_key" ? "has another key" : "is encrypted"}. ${cure}.`,
  );
}

/** The command has done its work here, so a relay that is out of reach does not fail it. */
async function send(memory: Memory): Promise<void> {
  const late = sleep(SENDING_MS).then(() => Promise.reject(new Error("The relay is slow.")));
  await unlessInterrupted(Promise.race([memory.sync(), late])).catch(({ message }: Error) => {
    console.warn(`purrsist: Not all is sent yet, and \`purrsist sync\` sends the rest. ${message}`);
  });
}

/** Lends an empty memory that is kept nowhere, on which the engine can check arguments before they matter. */
export function withScratch(which: Which, use: (memory: Memory) => Promise<unknown>, options: OpenOptions = {}) {
  return withMemory(which, use, { ...options, storage: "memory" });
}

/** Like `withMemory`, but a misspelt user or folder is an error, and nothing is made. */
export async function withExisting<Result>(which: Which, use: (memory: Memory) => Promise<Result>): Promise<Result> {
  const { user, storage } = locate(which);
  if (await exists(user, storage)) return withMemory(which, use);
  const users = (await listUsers({ storage }).catch(() => [])).map((name) => JSON.stringify(name));
  const named = users.slice(0, MOST_USERS_NAMED).join(", ") + (users.length > MOST_USERS_NAMED ? " and more" : "");
  throw new MemoryError(
    "not_found",
    users.length > 0
      ? `${storage.path} holds no memory of the user ${JSON.stringify(user)}. --user can be ${named}.`
      : `There is no memory in ${storage.path}. Name its folder with --storage, or start one with \`add\` or \`import\`.`,
  );
}

/** `listUsers` for one user, so that the others' files are not opened. */
async function exists(user: string, storage: { path: string }): Promise<boolean> {
  const only = (path?: string) => ({ ...nodePlatform.storage(path), users: async () => [user] });
  return (await createApi(() => localHost({ ...nodePlatform, storage: only })).listUsers({ storage })).length > 0;
}
