// Which memory a command means, and opening it with no model and no LLM.

import { homedir } from "node:os";
import { resolve } from "node:path";

import { createApi } from "../api.js";
import { MemoryError } from "../error.js";
import { localHost } from "../host/host.js";
import type { Memory } from "../memory.js";
import { listUsers, openMemory } from "../node.js";
import { DEFAULT_FOLDER, nodePlatform } from "../node/platform.js";
import type { OpenOptions } from "../options.js";
import type { Values } from "./command.js";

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
} as const;

type Which = Values<typeof MEMORY>;

const MOST_USERS_NAMED = 10;

/** An MCP client's settings pass through no shell, so `~` is expanded here. */
export const absolute = (path: string) => resolve(path.replace(/^~(?=$|[/\\])/, homedir));

export function locate({ user = "default", storage = DEFAULT_FOLDER }: Which) {
  return { user, storage: { path: absolute(storage) } };
}

/** Lends the memory, which is made if there is none, and then closes it. */
export async function withMemory<Result>(
  which: Which,
  use: (memory: Memory) => Promise<Result>,
  options: OpenOptions = {},
): Promise<Result> {
  const timeZone = which["time-zone"];
  const memory = await openMemory({ ...locate(which), timeZone, embedder: false, consolidate: false, ...options });
  // A command has waited for all the work that it wants, or was interrupted.
  return use(memory).finally(() => memory.close({ abort: true }));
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
