import assert from "node:assert/strict";
import { test } from "node:test";
import { SPARE_BYTES } from "../../pkg/dist/cloudflare/object/cache.js";
import { BEES, facts, LEEDS, PORTO, say, story, until } from "../support/facts.js";
import { holdNextCall, scriptedLlm } from "../support/llm.js";
import { found, listed, refused } from "../support/memory.js";
import { llmVars, rareWords, startApp } from "./app/start.js";

const CACHE_BYTES = 28_000_000;
const DAY = { limit: 10, windowMs: 86_400_000 };

test("an app's own Worker", async (t) => {
  const { act, memory } = await startApp(t, { vars: { PURRSIST_MAX_INDEX_BYTES: CACHE_BYTES - SPARE_BYTES } });

  await t.test("each user has a memory of their own", async () => {
    const { ids } = await memory("ann").add("My cat is called Miso");
    assert.deepEqual(await found(memory("ann"), "cat"), ["My cat is called Miso"]);
    assert.deepEqual(await found(memory("Ann"), "cat"), []);
    assert.equal(await memory("Ann").get(ids[0]), undefined);
  });

  await t.test("a failure keeps its code and its words", async () => {
    await refused(memory("ann").search("cat", { limt: 1 }), "invalid_argument", /limt/);
    await refused(memory("").stats(), "invalid_argument", /user/);
    await refused(memory("ann").add("x".repeat(5 << 20)), "limit_exceeded", /4 MiB/);
  });

  await t.test("a user is listed from their first write until they are erased, and can begin again", async () => {
    await memory("bob").search("anything");
    await memory("bob").flush();
    assert.equal(await act("listed", "bob"), false);
    await memory("bob").add("first life");
    assert.equal(await act("listed", "bob"), true);
    await act("erase", "bob");
    assert.deepEqual([await act("listed", "bob"), await listed(memory("bob"))], [false, []]);
    await memory("bob").add("second life");
    assert.deepEqual([await act("listed", "bob"), await listed(memory("bob"))], [true, ["second life"]]);
    await memory("bea").editBlock("user", { append: "Likes tea" });
    assert.equal(await act("listed", "bea"), true);
  });

  await t.test("an allowance is spent whole or not at all, and erasing does not renew it", async () => {
    const spend = (amount, more) => act("spend", "cy", "tokens", amount, { ...DAY, ...more });
    const race = await Promise.all([spend(4), spend(4), spend(4)]);
    assert.equal(race.filter(({ allowed }) => allowed).length, 2);
    await act("erase", "cy");
    assert.equal((await spend(3)).allowed, false);
    assert.equal((await spend(-5, { window: race[0].window - 1 })).remaining, 2);
    assert.equal((await spend(-5, { window: race[0].window })).remaining, 7);
  });

  await t.test("the open memories stay within the cache, and one that made way is read again whole", async () => {
    const users = [];
    let added = 0;
    while (added < CACHE_BYTES * 1.3) {
      const user = `large ${users.length}`;
      const messages = Array.from({ length: 60 }, (_, n) => ({ content: rareWords(n, 500) }));
      const before = await act("heapBytes");
      await memory(user).add(messages);
      // The first shows what each of them weighs.
      users.push({ user, bytes: users[0]?.bytes ?? (await act("heapBytes")) - before });
      added += users[0].bytes;
      assert.ok((await act("heapBytes")) <= CACHE_BYTES + users[0].bytes / 2);
    }
    const answers = await Promise.all(users.map(({ user }) => found(memory(user), "w7x499", { limit: 1 })));
    for (const answer of answers) assert.deepEqual(answer, [rareWords(7, 500)]);
    assert.ok((await act("heapBytes")) <= CACHE_BYTES);
  });
});

test("a full memory refuses more, can be read and exported, and takes more once something is erased", async (t) => {
  const { act, memory } = await startApp(t, { vars: { PURRSIST_MAX_MEMORY_BYTES: 500_000 } });
  const ann = memory("ann");
  await ann.editBlock("user", { append: "Likes tea" });
  let stored = 0;
  const fill = async () => {
    for (; stored < 500; stored++) await ann.add(rareWords(stored, 200), { conversation: stored ? "rest" : "first" });
  };
  await refused(fill, "storage_full", /limit of 0\.5 MB.*delete or forget/);
  await refused(ann.remember("One more"), "storage_full");
  await refused(ann.editBlock("user", { append: "One more" }), "storage_full");
  assert.equal((await ann.editBlock("user", { remove: "tea" })).text, "");
  assert.equal((await ann.stats()).messages, stored);
  assert.equal((await ann.stats()).fullness, 1);
  assert.deepEqual(await found(ann, "w0x7", { limit: 1 }), [rareWords(0, 200)]);
  assert.ok((await act("export", "ann")).includes(rareWords(stored - 1, 200)));
  await memory("bob").add("Others are not affected");

  await ann.forget({ conversation: "rest" });
  await ann.add("There is room again");
  assert.equal((await ann.stats()).messages, 2);
  assert.ok((await ann.stats()).fullness < 0.5);
});

test("photos do not fill a memory, and a reply has no more of them than fit", async (t) => {
  const ann = (await startApp(t)).memory("ann");
  const photo = (n) => ({
    type: "image_url",
    image_url: { url: `data:image/png;base64,${`${n}AAA`.repeat(125_000)}` },
  });
  for (let n = 10; n < 70; n++) await ann.add({ id: `p${n}`, content: [{ type: "text", text: "A photo" }, photo(n)] });
  assert.ok((await ann.stats()).fullness < 0.1);

  const ids = [];
  for (let page = {}; ids.length === 0 || page.cursor;) {
    page = await ann.list({ cursor: page.cursor });
    assert.ok(JSON.stringify(page).length < 4.3e6);
    ids.push(...page.items.map(({ id }) => id));
  }
  assert.deepEqual(
    ids,
    Array.from({ length: 60 }, (_, n) => `p${n + 10}`),
  );
  await refused(ann.list({ offset: 0 }), "limit_exceeded", /Only 6 of these records fit/);
  assert.equal((await ann.list({ offset: 6, limit: 6 })).items[0].id, "p16");
  assert.equal((await ann.search("photo", { limit: 60 })).results.length, 60);
});

test("with an LLM", async (t) => {
  const script = story();
  const llm = await scriptedLlm(script);
  t.after(llm.close);
  const { act, memory } = await startApp(t, { vars: llmVars(llm, { batchSize: 2 }) });
  const batch = [{ content: BEES.said }, { content: "Hello" }];

  await t.test("flush extracts facts now, and a new one supersedes the old", async () => {
    await say(memory("ann"), LEEDS);
    await say(memory("ann"), PORTO);
    assert.deepEqual(await facts(memory("ann")), [PORTO.fact]);
    assert.equal(llm.calls[0].authorization, "Bearer test-key");
  });

  await t.test("the alarm tries again after the endpoint has failed", async () => {
    const before = llm.calls.length;
    script.status = 503;
    await memory("bob").add(batch);
    await until(() => llm.calls.length > before);
    delete script.status;
    await until(async () => (await facts(memory("bob"))).includes(BEES.fact));
  });

  await t.test("a reply that comes after its user was erased brings nothing back", async () => {
    const call = holdNextCall(script);
    await memory("cy").add(batch);
    await call.arrived;
    await act("erase", "cy");
    call.release();
    await memory("cy").flush();
    assert.deepEqual([await facts(memory("cy")), await act("listed", "cy")], [[], false]);
    assert.equal((await memory("cy").stats()).revision, 0);
  });

  await t.test("flush gives the cause when the key is refused", async () => {
    script.status = 401;
    await refused(say(memory("dee"), BEES), "llm_unauthorized");
  });
});

test("the alarm consolidates a memory that has been idle", async (t) => {
  const { memory } = await startApp(t, { vars: { PURRSIST_CONSOLIDATE_IDLE_MS: 300 } });
  await memory("ann").remember("Likes tea");
  await until(async () => (await memory("ann").blocks({ name: "profile" }))[0]?.text === "Likes tea");
});

test("a wrong variable is named", async (t) => {
  const { memory } = await startApp(t, { vars: { PURRSIST_EMBEDDER: "minilmm" } });
  await refused(memory("ann").add("Hello"), "not_configured", /PURRSIST_EMBEDDER/);
});
