// Mem0's routes for "entities". Only users are listed: an agent or a run lives inside one user's memory.

import { type Context, Hono } from "../../libraries/hono.js";
import { invalid } from "../../checks.js";
import { MemoryError } from "../../error.js";
import { fields, unsupported } from "../../mem0/fields.js";
import { checkWhole, MAX_RESULTS, parsePaging } from "../../mem0/requests.js";
import { deleteUser } from "../client.js";
import { actFor, type Gateway } from "../http/gateway.js";
import { directoryOf } from "../stub.js";
import type { UserPage } from "../user-list.js";
import { links, readCall, readErasure, segment } from "./call.js";
import { memoriesOf } from "./owners.js";

/**
 * Given no id that it knows, a client's `deleteUsers` lists the entities, with no page, and deletes them in order
 * until one fails. Those requests are the same as for a named user. So that list begins with this entity, which
 * cannot be deleted. One client shows nothing of a refusal but the entity's name, so the name says what to do.
 */
const GUARD = { type: "guard", name: "name-the-user-to-delete" };

async function visibleUsers(c: Context<Gateway>, offset: number, limit: number): Promise<UserPage> {
  const directory = directoryOf(c.env);
  if (!directory) {
    throw new MemoryError("not_configured", "This Worker keeps no list of users. Bind PURRSIST_DIRECTORY.");
  }
  if ("admin" in c.var.caller) return directory.list(offset, limit);
  const own = await directory.find(await actFor(c));
  return { count: own ? 1 : 0, users: own && offset === 0 ? [own] : [] };
}

/** The clients' `deleteUsers()` reads one reply and reports that all are gone, so that reply is whole or refused. */
async function list(c: Context<Gateway>) {
  const asked = parsePaging(fields((await readCall(c)).given, ["page", "page_size"]));
  const paging = asked.paged ? asked : { page: 1, size: MAX_RESULTS };
  const { count, users } = await visibleUsers(c, (paging.page - 1) * paging.size, paging.size);
  if (!asked.paged) checkWhole(count, "users");
  const results = users.map(({ name, since }) => ({
    id: name,
    name,
    type: "user",
    created_at: new Date(since).toISOString(),
  }));
  if (!asked.paged && results[0] && !c.var.settings.mem0DeletesAllUsers) {
    results.unshift({ ...results[0], ...GUARD, id: GUARD.name });
  }
  return c.json({ count, results, ...links(c, paging, count) });
}

async function erase(c: Context<Gateway>) {
  fields(await readErasure(c), []);
  const [type, name] = [segment(c, 2), segment(c, 1)];
  if (type === "user") {
    await deleteUser(c.env, await actFor(c, name));
  } else if (type === GUARD.type) {
    invalid(
      "deleteUsers named no user, so nobody was deleted. Check the id's spelling and value. " +
        'To let it delete all users, set PURRSIST_MEM0_DELETE_ALL_USERS to "true".',
    );
  } else if (type !== "agent" && type !== "run") {
    unsupported("entities other than users, agents and runs", "Delete by one of those.");
  } else if ("admin" in c.var.caller) {
    unsupported(`deleting one ${type} from every user`, `Delete all memories with a user_id and the ${type}_id.`);
  } else {
    await (await memoriesOf(c, undefined)).deleteAll(type === "agent" ? { scope: name } : { conversation: name });
  }
  return c.json({ message: `The ${type} was deleted.` });
}

export const entityRoutes = new Hono<Gateway>()
  .get("/v1/entities/", list)
  .delete("/v1/entities/:type/:name/", erase)
  .delete("/v2/entities/:type/:name/", erase);
