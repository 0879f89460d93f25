// Mem0's routes for memories. The versions differ only in where options go and in how a list is wrapped.

import { type Context, Hono } from "../../libraries/hono.js";
import { invalid, isObject } from "../../checks.js";
import { fields } from "../../mem0/fields.js";
import { parseAdd, parseDeleteAll, parseList, parseSearch, parseUpdate } from "../../mem0/requests.js";
import { checkBatch, type Gateway } from "../http/gateway.js";
import { links, readCall, readErasure, segment } from "./call.js";
import { memoriesOf, ownerOf } from "./owners.js";

type Version = 1 | 2 | 3;

const add = (version: Version) => async (c: Context<Gateway>) => {
  const { given, wrapped } = await readCall(c);
  checkBatch("messages", given.messages);
  const request = parseAdd(given);
  const results = await (await memoriesOf(c, request.user)).add(request);
  if (version === 3) return c.json({ status: "SUCCEEDED", results });
  return c.json(wrapped ? { results } : results);
};

const search = (version: Version) => async (c: Context<Gateway>) => {
  const { given, wrapped } = await readCall(c);
  const request = parseSearch(given);
  const results = await (await memoriesOf(c, request.user)).search(request);
  return c.json(wrapped || version === 3 ? { results } : results);
};

const list = (version: Version) => async (c: Context<Gateway>) => {
  const { given, wrapped } = await readCall(c);
  const request = parseList(given);
  const memories = await memoriesOf(c, request.user);
  if (request.paged || version === 3) {
    const page = await memories.page(request);
    return c.json({ ...page, ...links(c, request, page.count) });
  }
  const results = await memories.all(request);
  return c.json(wrapped ? { results } : results);
};

async function deleteAll(c: Context<Gateway>) {
  const { user, filter } = parseDeleteAll(await readErasure(c));
  await (await memoriesOf(c, user)).deleteAll(filter);
  return c.json({ message: "The memories were deleted." });
}

/** The memory that the path names, for a call that takes no options. */
async function named(c: Context<Gateway>, fromEnd = 1) {
  fields((await readCall(c)).given, []);
  const { user, id } = ownerOf(c, segment(c, fromEnd));
  return { id, memories: await memoriesOf(c, user) };
}

async function update(c: Context<Gateway>) {
  const changes = parseUpdate((await readCall(c)).given);
  const { user, id } = ownerOf(c, segment(c, 1));
  const memories = await memoriesOf(c, user);
  await memories.require([id]);
  await memories.update(id, changes);
  return c.json(await memories.get(id));
}

/** A batch by user. Every entry is read and every id found before anything changes. */
async function readBatch<Parsed>(c: Context<Gateway>, parse: (entry: Record<string, unknown>) => Parsed) {
  const { memories: batch } = fields((await readCall(c)).given, ["memories"]);
  if (!Array.isArray(batch) || !batch.every(isObject)) invalid("memories must be an array of { memory_id }.");
  checkBatch("memories", batch);
  const byUser = new Map<string, { id: string; parsed: Parsed }[]>();
  for (const { memory_id, ...rest } of batch) {
    if (memory_id === undefined) invalid("Each of memories needs a memory_id.");
    const { user, id } = ownerOf(c, memory_id);
    if (!byUser.has(user)) byUser.set(user, []);
    byUser.get(user)?.push({ id, parsed: parse(rest) });
  }
  const groups = [];
  for (const [user, entries] of byUser) {
    const [memories, ids] = [await memoriesOf(c, user), entries.map(({ id }) => id)];
    await memories.require(ids);
    groups.push({ memories, ids, entries });
  }
  return { groups, size: batch.length };
}

export const memoryRoutes = new Hono<Gateway>()
  .post("/v1/memories/", add(1))
  .post("/v3/memories/add/", add(3))
  .post("/v1/memories/search/", search(1))
  .post("/v2/memories/search/", search(2))
  .post("/v3/memories/search/", search(3))
  .get("/v1/memories/", list(1))
  .post("/v2/memories/", list(2))
  .post("/v3/memories/", list(3))
  .delete("/v1/memories/", deleteAll)
  .get("/v1/memories/:id/", async (c) => {
    const { id, memories } = await named(c);
    return c.json(await memories.get(id));
  })
  .get("/v1/memories/:id/history/", async (c) => {
    const { id, memories } = await named(c, 2);
    return c.json(await memories.history(id));
  })
  .put("/v1/memories/:id/", update)
  .delete("/v1/memories/:id/", async (c) => {
    const { id, memories } = await named(c);
    await memories.require([id]);
    await memories.delete([id]);
    return c.json({ message: "The memory was deleted." });
  })
  .put("/v1/batch/", async (c) => {
    const { groups, size } = await readBatch(c, parseUpdate);
    for (const { memories, entries } of groups) {
      for (const { id, parsed } of entries) await memories.update(id, parsed);
    }
    return c.json({ message: `Memories updated: ${size}.` });
  })
  .delete("/v1/batch/", async (c) => {
    const { groups, size } = await readBatch(c, (rest) => fields(rest, []));
    for (const { memories, ids } of groups) await memories.delete(ids);
    return c.json({ message: `Memories deleted: ${size}.` });
  });
