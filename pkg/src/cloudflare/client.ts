// Reaching a user's Durable Object from a Worker.

import { refuseExtra } from "../checks.js";
import { MemoryError, toMemoryError } from "../error.js";
import { Listeners } from "../events.js";
import { type Connection, Memory } from "../memory.js";
import { parseUser } from "../user.js";
import type { RelayLimits } from "../sync/relay.js";
import type { Env } from "./env.js";
import type { Allowance, Spent } from "./object/counters.js";
import type { Credential, CredentialChange } from "./object/credentials.js";
import type { Outcome, UserStub } from "./stub.js";

/** The engine holds a call's arguments several times over, in memory that every user of the isolate shares. */
const MAX_CALL_LENGTH = 4 * 2 ** 20;

/** One user's memory, with the interface of `openMemory`. It tells no events, and needs no closing. */
export function getMemory(env: Env, user: string): Memory {
  refuseExtra("getMemory", arguments, 2);
  return new Memory(connectionTo(env, user), new Listeners());
}

export function connectionTo(env: Env, user: string): Connection {
  parseUser(user);
  return {
    async call(op, args) {
      if (args.length > MAX_CALL_LENGTH && (op !== "import" || importLength(args) > MAX_CALL_LENGTH)) {
        const message = `The arguments of ${op} are over a Worker's limit of 4 MiB. Send less at a time.`;
        throw new MemoryError("limit_exceeded", message);
      }
      if (op !== "idle" && op !== "flush") return ask(env, user, (stub) => stub.call(user, op, args));
      // Each request to an object has its own allowance of CPU time.
      while ((await ask(env, user, (stub) => stub.work(op))) === "more");
      return "null";
    },
    close: async () => {},
  };
}

/** An export's lines are escaped once more on their way, and the engine undoes that first. */
function importLength(args: string): number {
  const { text, cursor = "" } = JSON.parse(args) as { text?: unknown; cursor?: unknown };
  return typeof text === "string" ? text.length + JSON.stringify(cursor).length : args.length;
}

/** Erases all of a user's memory, and takes them out of the directory. What they have spent stays spent. */
export async function deleteUser(env: Env, user: string): Promise<void> {
  refuseExtra("deleteUser", arguments, 2);
  await ask(env, parseUser(user), (stub) => stub.erase(user));
}

/**
 * Adds `amount` to one of the user's counters, unless that would take it past the limit. A negative amount gives
 * back. A window begins with the first spending after the last one ended.
 */
export function spend(env: Env, user: string, counter: string, amount: number, allowance: Allowance): Promise<Spent> {
  return ask(env, user, (stub) => stub.spend(counter, amount, allowance));
}

/** The user's lasting credentials, after the change. */
export function credentials(env: Env, user: string, change: CredentialChange = {}): Promise<Credential[]> {
  return ask(env, parseUser(user), (stub) => stub.credentials(change));
}

/** Hands a device's request to the user's relay. */
export function callRelay(env: Env, user: string, body: string, limits: RelayLimits): Promise<string> {
  return ask(env, user, (stub) => stub.relay(user, body, limits));
}

/** A stub that has failed stays broken, so each call takes a new one. */
async function ask<Value>(env: Env, user: string, use: (stub: UserStub) => Promise<Outcome<Value>>): Promise<Value> {
  if (typeof env?.PURRSIST?.getByName !== "function") {
    const cure = "Bind the class PurrsistMemory under that name in wrangler.jsonc, and pass the Worker's env";
    throw new MemoryError("not_configured", `There is no Durable Object binding called PURRSIST. ${cure}.`);
  }
  const outcome = await use(env.PURRSIST.getByName(user) as UserStub).catch((thrown: unknown) => {
    const { retryable, overloaded } = Object(thrown) as { retryable?: boolean; overloaded?: boolean };
    const code = retryable || overloaded ? "storage_busy" : "storage_failed";
    throw toMemoryError(thrown, code, "The user's Durable Object did not answer. Try again");
  });
  if ("error" in outcome) throw new MemoryError(outcome.error.code, outcome.error.message);
  return outcome.value;
}
