// What a coding agent, or its user, does with the command and the tools.
import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryTools } from "purrsist/tools";
import { mcpStdioClient } from "../clients/index.js";
import { CLI, workplace } from "../support/cli.js";
import { listed, open } from "../support/memory.js";

test("a fact is remembered, retired, shown in its history and brought back", async () => {
  const here = workplace();
  const { id } = await here.json(["remember", "Releases are tagged by hand", "--scope", "shop", "--by", "model"]);
  const again = await here.run(["remember", "Releases are tagged by hand", "--scope", "shop", "--by", "model"]);
  assert.equal(again.stdout.trim(), id);
  const facts = () => here.app((memory) => listed(memory, { scope: "shop" }));

  const [, change] = /undo (\d+)/.exec((await here.run(["retire", id])).stderr);
  assert.deepEqual(await facts(), []);
  const lines = (await here.run(["history", id])).stdout.trim().split("\n");
  assert.match(lines[0], /\tmodel\tadd\t/);
  assert.match(lines[1], new RegExp(`^${change}\t.*\tuser\tretire\t`));
  assert.equal((await here.json(["undo", change])).records, 1);
  assert.deepEqual(await facts(), ["Releases are tagged by hand"]);

  const statuses = [["undo", id], ["undo", "999"], ["retire"], ["retire", "none"], ["history", id, id]];
  const ended = await Promise.all(statuses.map((args) => here.run(args)));
  assert.deepEqual(
    ended.map(({ status }) => status),
    [2, 1, 2, 1, 2],
  );
});

test("profile, users and --since today read what is there", async () => {
  const here = workplace();
  assert.deepEqual(await here.json(["users"]), []);
  await here.json(["add", "I'm allergic to peanuts.", "--user", "ada"]);
  await here.json(["add", "An old note", "--user", "ada", "--at", "2020-01-01"]);
  await here.json(["add", "Hello", "--user", "bea"]);
  assert.equal((await here.run(["users"])).stdout, "ada\nbea\n");
  assert.match((await here.run(["profile", "-u", "ada"])).stdout, /^needs:\n.*allergic to peanuts/m);
  assert.equal((await here.json(["list", "-u", "ada", "--since", "yesterday"])).items.length, 1);
});

const caller = (memory, options) => (name, input) => memoryTools(memory, options).aiSdk[name].execute(input);

test("remember names what it may contradict, and stores no exact repeat", async (t) => {
  const memory = await open(t);
  const call = caller(memory);
  const old = await call("remember", { text: "The project uses Prisma as its ORM" });
  assert.deepEqual(Object.keys(old), ["id"]);
  for (let n = 0; n < 20; n++) await memory.remember(`Meeting room ${n} has a whiteboard`);
  await memory.idle();
  const news = { text: "The project uses Drizzle as its ORM" };
  const [first, second] = await Promise.all([call("remember", news), call("remember", news)]);
  assert.deepEqual(first.may_contradict[0], { id: old.id, text: "The project uses Prisma as its ORM" });
  assert.equal(second.id, first.id);
  assert.deepEqual(await call("remember", { text: ` ${news.text}\n` }), { id: first.id, already_stored: true });

  await call("retire", { id: old.id });
  assert.notEqual((await call("remember", { text: "The project uses Prisma as its ORM" })).id, old.id);
  const inScope = (scope) => caller(memory, { scope })("remember", { text: "The tests need Docker" });
  const [a, b] = [await inScope("a"), await inScope("b")];
  assert.ok(a.id !== b.id && !b.may_contradict?.some(({ id }) => id === a.id));
});

test("today and yesterday are the user's days", async (t) => {
  const memory = await open(t, { embedder: false, timeZone: "Asia/Tokyo" });
  const times = ["2026-03-03T23:59", "2026-03-04T00:00", "2026-03-05T00:01"];
  await memory.add(times.map((at) => ({ content: at, at })));
  const on = (at) => listed(memory, { filter: { at }, now: "2026-03-05T00:30" });
  assert.deepEqual(await on("Yesterday"), [times[1]]);
  assert.deepEqual(await on({ gte: "today" }), [times[2]]);
  assert.deepEqual(await on({ lt: "yesterday" }), [times[0]]);
  assert.deepEqual(await on({ gte: "yesterday", lte: "today" }), times.slice(1));
  await memory.add("Just now");
  const { hits } = await caller(memory)("search_memory", { from: "yesterday", to: "today" });
  assert.equal(hits.at(-1).text, "Just now");
});

test("a tool's error names the tool's own argument", async (t) => {
  const call = caller(await open(t, { embedder: false }));
  for (const [name, input, message] of [
    ["search_memory", { from: "last week" }, /^from\b/],
    ["search_memory", { query: "a", to: "2026-13-45" }, /^to\b/],
    ["search_memory", { cursor: "1@999999999999999" }, /^cursor\b/],
    ["edit_block", { block: "b".repeat(2000), action: "append", text: "x" }, /^block\b/],
    ["remember", { text: "word ".repeat(300_000) }, /^text: /],
  ]) {
    await assert.rejects(call(name, input), { message }, name);
  }
});

test("annotations tell what a tool can do, with and without an LLM", async (t) => {
  async function hints(...options) {
    const here = workplace();
    const server = { command: process.execPath, args: [CLI, "mcp", ...options], env: here.env, cwd: here.folder };
    const client = await mcpStdioClient({ ...server, stderr: "ignore" });
    t.after(() => client.close());
    const { tools } = await client.listTools();
    return (hint, value = true) =>
      tools.filter(({ annotations }) => annotations[hint] === value).map(({ name }) => name);
  }
  assert.deepEqual((await hints())("idempotentHint", false), ["edit_block"]);
  const withLlm = await hints("--llm-model", "m");
  assert.deepEqual(withLlm("destructiveHint"), ["remember", "retire", "edit_block"]);
});
