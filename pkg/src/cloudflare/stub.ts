// Calls between a Worker and its Durable Objects. They are deployed together, so these are no part of the API.

import { type MemoryError, type PlainError, toMemoryError } from "../error.js";
import type { Env } from "./env.js";
import type { PurrsistMemory } from "./object/object.js";
import type { UserList } from "./user-list.js";

/** RPC keeps only the message of what is thrown, so failures are returned. */
export type Outcome<Value> = { value: Value } | { error: PlainError };

/** An object's methods, as a caller in another isolate sees them. */
export type Stub<Class, Method extends keyof Class> = {
  [Name in Method]: Class[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export type UserStub = Stub<PurrsistMemory, "call" | "work" | "relay" | "spend" | "credentials" | "erase">;

/** The directory, unless this Worker has none. */
export function directoryOf(env: Env) {
  return env.PURRSIST_DIRECTORY?.getByName("users") as Stub<UserList, keyof UserList> | undefined;
}

export async function outcome<Value>(work: () => Promise<Value>): Promise<Outcome<Value>> {
  try {
    // A call whose engine was freed under it has changed nothing, and runs again on a new one.
    return {
      value: await work().catch((thrown: MemoryError) => (thrown?.code === "closed" ? work() : Promise.reject(thrown))),
    };
  } catch (thrown) {
    const { code, message } = toMemoryError(thrown, "internal", "The Durable Object failed");
    return { error: { code, message } };
  }
}
