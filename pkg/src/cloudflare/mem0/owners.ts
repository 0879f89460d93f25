// Whose memory a call may reach: the user whom it names, or the one to whom its ids lead.

import type { Context } from "../../libraries/hono.js";
import { invalid } from "../../checks.js";
import { type Owned, parseId } from "../../mem0/ids.js";
import { notFound, UserMemories } from "../../mem0/user-memories.js";
import { getMemory } from "../client.js";
import { actFor, type Gateway } from "../http/gateway.js";

export async function memoriesOf(c: Context<Gateway>, named: unknown): Promise<UserMemories> {
  if (named === undefined && "admin" in c.var.caller) invalid("Every memory belongs to one user. Give a user_id.");
  const user = await actFor(c, named);
  return new UserMemories(getMemory(c.env, user), user);
}

/** To a user's token, another's id is one that does not exist, and that user's object is never asked. */
export function ownerOf(c: Context<Gateway>, given: unknown): Owned {
  const { caller } = c.var;
  const owned = parseId(given);
  return owned && ("admin" in caller || caller.user === owned.user) ? owned : notFound(given);
}
