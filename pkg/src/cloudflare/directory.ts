// The names of all users, because a Worker cannot list its Durable Objects.
//
// A user's own object writes here twice in its life: before its first write, and when it is erased.
// Otherwise only a listing of users comes this way, so one object serves any number of them.

import { DurableObject } from "cloudflare:workers";
import type { Env } from "./env.js";
import { type ListedUser, SCHEMA, UserList, type UserPage } from "./user-list.js";

/** Bind it as `PURRSIST_DIRECTORY`. */
export class PurrsistDirectory extends DurableObject<Env> {
  readonly #users = new UserList(this.ctx.storage.sql);

  /** @internal */
  constructor(state: ConstructorParameters<typeof DurableObject>[0], env: Env) {
    super(state, env);
    this.ctx.storage.sql.exec(SCHEMA);
  }

  /** @internal */
  add(user: string): void {
    this.#users.add(user);
  }

  /** @internal */
  remove(user: string): void {
    this.#users.remove(user);
  }

  /** @internal */
  find(user: string): ListedUser | undefined {
    return this.#users.find(user);
  }

  /** @internal */
  list(offset: number, limit: number): UserPage {
    return this.#users.list(offset, limit);
  }
}
