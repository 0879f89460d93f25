// `copyFromMem0`, from the real `mem0ai/oss`, and from the real client of a scripted account.
import assert from "node:assert/strict";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { copyFromMem0 } from "purrsist/mem0";
import { javaScriptMem0 } from "../clients/index.js";
import { mem0Endpoint, open } from "../support/mem0.js";
import { listed, open as openOwn } from "../support/memory.js";
import { run } from "../support/process.js";
import { listen } from "../support/server.js";
import { root, script, temporaryFolder } from "../support/setup.js";

const everything = async (memory, filters) => (await memory.getAll({ filters, topK: 5000, showExpired: true })).results;
const totals = ({ imported, skipped }) => [imported, skipped];

test("every memory of Mem0's library is copied, with its user, agent, run, metadata and dates", async (t) => {
  const { javaScriptClients, nodeForMem0 } = await script("clients");
  const [{ setting }, cwd, path] = [await mem0Endpoint(t), temporaryFolder(), temporaryFolder()];
  const vectorStore = { provider: "memory", config: { dbPath: join(cwd, "vectors.db") } };
  const config = { llm: setting, embedder: setting, vectorStore, disableHistory: true };
  const library = pathToFileURL(join(await javaScriptClients(), "node_modules/mem0ai-v3/dist/oss/index.mjs"));
  const args = [join(root, "tests/support/mem0-copy-script.js"), library.href, JSON.stringify(config), path];
  const seen = JSON.parse((await run(await nodeForMem0(), args, { cwd })).trim().split("\n").at(-1));
  assert.deepEqual([seen.library, seen.again, seen.own].map(totals), [
    [133, 0],
    [0, 2],
    [133, 0],
  ]);
  assert.match(seen.refused, /no user: 1\b.*unowned/);

  const memory = open(t, { purrsist: { storage: { path } } });
  const copied = [];
  for (const filters of [{ user_id: "alice" }, { user_id: "bob" }, { agent_id: "coach" }]) {
    copied.push(...(await everything(memory, filters)));
  }
  const byText = (items) =>
    Object.fromEntries(
      items.map(({ memory: text, user_id, agent_id, run_id, metadata, createdAt, updatedAt = createdAt }) => [
        text,
        [user_id, agent_id, run_id, { source: "mem0", ...metadata }, createdAt, updatedAt],
      ]),
    );
  assert.deepEqual(byText(copied), byText(seen.held));
  assert.equal((await memory.getAll({ userId: "bob" })).results.length, 1);

  const bob = await openOwn(t, { user: "bob", storage: { path }, embedder: false });
  assert.deepEqual(await listed(bob, { allScopes: true }), ["Tea with lemon"]);
  assert.equal((await listed(bob, { allScopes: true, ended: true })).length, 2);
});

/** The routes of Mem0's platform that list, in pages. With `lost`, it counts that many more than it gives. */
async function account(t, memories, lost = 0) {
  const owners = (type) => [...new Set(memories.flatMap((memory) => memory[`${type}_id`] ?? []))];
  const entities = ["user", "agent", "app"].flatMap((type) => owners(type).map((name) => ({ id: name, type, name })));
  const server = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    let all = entities;
    if (pathname === "/v3/memories/") {
      const [[key, name]] = Object.entries((await json(request)).filters.OR[0]);
      all = memories.filter((memory) => memory[key] === name);
    }
    const [page, size] = ["page", "page_size"].map((name) => Number(searchParams.get(name)));
    const next = page * size < all.length ? "more" : null;
    const body = { status: "ok", count: all.length + lost, next, results: all.slice((page - 1) * size, page * size) };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  t.after(server.close);
  return javaScriptMem0("v3", server.url, "key");
}

test("every page of every owner in a hosted account is copied, and a list that falls short is refused", async (t) => {
  const created_at = "2024-07-01T12:00:00.123456-07:00";
  const memories = Array.from({ length: 360 }, (_, n) => ({
    id: `m${n}`,
    memory: `Note ${n}`,
    user_id: n < 250 ? "alice" : `user ${n}`,
    agent_id: n % 2 ? "coach" : null,
    metadata: null,
    created_at,
    expiration_date: n === 0 ? "2020-01-01" : null,
  }));
  memories.push({ id: "app", memory: "Open on Sundays", app_id: "shop", created_at });
  const memory = open(t);
  await assert.rejects(copyFromMem0(await account(t, memories, 1), memory), /counted \d+, but listed/);
  await assert.rejects(copyFromMem0(await account(t, []), memory), { code: "not_found" });
  const mem0 = await account(t, memories);
  await assert.rejects(copyFromMem0(mem0, memory, { users: undefined }), { code: "invalid_argument" });

  assert.deepEqual(totals(await copyFromMem0(mem0, memory, { unowned: "shop" })), [361, 0]);
  const hers = await everything(memory, { user_id: "alice" });
  assert.deepEqual(
    [hers.length, ...new Set(hers.map(({ createdAt }) => createdAt))],
    [250, "2024-07-01T19:00:00.123Z"],
  );
  assert.equal((await memory.getAll({ userId: "alice", limit: 500 })).results.length, 249);
  assert.equal((await everything(memory, { user_id: "shop" }))[0].metadata.app_id, "shop");

  await memory.delete(hers[1].id);
  assert.deepEqual(totals(await copyFromMem0(mem0, memory, { users: ["alice"] })), [0, 250]);
});
