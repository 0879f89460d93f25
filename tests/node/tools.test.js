// The tools with which a model manages its memory, and Anthropic's memory tool.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MemoryStore } from "purrsist";
import { memoryFiles, memoryTools } from "purrsist/tools";
import { listed, open, refused } from "../support/memory.js";

const plain = (t, options) => open(t, { embedder: false, ...options });

function caller(memory, options) {
  const { aiSdk } = memoryTools(memory, options);
  return (name, input) => aiSdk[name].execute(input);
}

const called = (...calls) => ({
  role: "assistant",
  content: null,
  tool_calls: calls.map(([name, input], n) => ({
    id: `c${n}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  })),
});

test("paging gives every match once, though the agent stores each page that it reads", async (t) => {
  const memory = await plain(t);
  const notes = Array.from({ length: 45 }, (_, n) => ({
    content: `Heron sighting number ${n}`,
    at: Date.UTC(2024, 0, n + 1),
  }));
  const { ids } = await memory.add(notes);
  const { run } = memoryTools(memory).openai;
  for (const query of ["heron", undefined]) {
    const seen = [];
    let cursor;
    do {
      const call = called(["search_memory", { query, cursor }]);
      await memory.add(call, { conversation: "agent" });
      const results = await run(call);
      await memory.add(results, { conversation: "agent" });
      const page = JSON.parse(results[0].content);
      seen.push(...page.hits.map(({ id }) => id));
      cursor = page.cursor;
    } while (cursor);
    assert.deepEqual(seen.toSorted(), ids.toSorted());
  }
  assert.doesNotMatch((await caller(memory)("recall", { query: "heron" })).context, /search_memory|hits/);
});

test("dates are whole days in the user's time zone", async (t) => {
  const memory = await plain(t, { timeZone: "Asia/Tokyo" });
  const times = ["03-04T23:30", "03-05T00:10", "03-06T23:50", "03-07T00:05"];
  await memory.add(times.map((time) => ({ content: `Tea at ${time}`, at: `2024-${time}` })));
  const call = caller(memory);
  for (const query of ["tea", null]) {
    const { hits } = await call("search_memory", { query, from: "2024-03-05", to: "2024-03-06" });
    assert.deepEqual(hits.map(({ text }) => text).toSorted(), ["Tea at 03-05T00:10", "Tea at 03-06T23:50"]);
  }
  await refused(call("search_memory", { from: "whenever" }), "invalid_argument");
  await refused(call("search_memory", { cursor: "2" }), "invalid_argument", /cursor/);
});

test("read_message gives the neighbours and pages through a long message, in the app's scope only", async (t) => {
  const memory = await plain(t);
  const long = `a${"🐈".repeat(5000)}`;
  const { ids } = await memory.add(["First", long, "Last"], { conversation: "c", scope: "cat" });
  const call = caller(memory, { scope: "cat" });
  let page = await call("read_message", { id: ids[1] });
  assert.deepEqual([page.before[0].text, page.after[0].text], ["First", "Last"]);
  let read = page.text;
  while (page.next_offset) {
    assert.ok(page.text.isWellFormed() && page.text.length <= 4000);
    page = await call("read_message", { id: ids[1], offset: page.next_offset });
    read += page.text;
  }
  assert.equal(read, long);
  for (const other of [caller(memory), caller(memory, { scope: "dog" })]) {
    await refused(other("read_message", { id: ids[1] }), "not_found");
    assert.deepEqual((await other("search_memory", {})).hits, []);
  }
});

test("a page of Chinese fits a window whole, and a folded page still says where the next begins", async (t) => {
  const [memory, conversation] = [await plain(t), "agent"];
  const long = Array.from({ length: 600 }, (_, n) => `我们第${n}次去成都看熊猫，天气很好。`).join("");
  const [id] = (await memory.add(long)).ids;
  const { run } = memoryTools(memory).openai;
  await memory.add("Read it all", { conversation });
  const pages = [];
  for (let offset = 0; offset !== undefined; offset = pages.at(-1).next_offset) {
    const call = called(["read_message", { id, offset }]);
    await memory.add([call, ...(await run(call))], { conversation });
    const { messages } = await memory.window(conversation);
    const { content } = messages.findLast(({ role }) => role === "tool");
    assert.doesNotMatch(content, /\[Folded/);
    pages.push(JSON.parse(content));
  }
  assert.equal(pages.map(({ text }) => text).join(""), long);

  const call = called(["read_message", { id }]);
  await memory.add(["Again", call, ...(await run(call)), "Go on"], { conversation: "later" });
  const { content } = (await memory.window("later")).messages.find(({ role }) => role === "tool");
  assert.match(content, new RegExp(`"next_offset":${pages[0].next_offset},[^]*\\[Folded`));
});

test("a full block answers the model with its lines, and calls run in order so that it can make room", async (t) => {
  const memory = await plain(t);
  await memory.editBlock("user", { text: "Likes oolong\nOwns a kayak", limit: 30 });
  const { run } = memoryTools(memory).openai;
  const edit = (action, text, new_text) => ["edit_block", { block: "user", action, text, new_text }];
  const [full] = await run(called(edit("append", "Lives in Porto")));
  assert.match(full.content, /^block_full: [^]*Likes oolong[^]*Owns a kayak/);
  await run(called(edit("remove", "kayak"), edit("append", "Lives in Porto"), edit("replace", "oolong", "mate")));
  const [block] = await memory.blocks({ name: "user" });
  assert.deepEqual(
    block.lines.map(({ text, by }) => `${by}: ${text}`),
    ["model: Likes mate", "model: Lives in Porto"],
  );
  const { blocks } = await caller(memory)("read_blocks", {});
  assert.equal(blocks.find(({ name }) => name === "user").text, block.text);
});

test("every call gets a result, and a model chooses no scope and oversteps no right", async (t) => {
  const memory = await plain(t);
  await memory.editBlock("rules", { text: "Be brief", readOnly: true });
  const { run } = memoryTools(memory, { only: ["remember", "edit_block"] }).openai;
  const cases = [
    [["remember", '{"text":'], /not valid JSON/],
    [["remember", { text: "x", scope: "other" }], /not an input/],
    [["retire", { id: "x" }], /no tool "retire"/],
    [["edit_block", { block: "rules", action: "remove", text: "brief" }], /^forbidden/],
    [["edit_block", { block: "mine", action: "append", text: "x" }], /^not_found/],
    [["edit_block", { block: "user", action: "drop", text: "x" }], /one of append/],
    [["edit_block", { block: "user", action: "replace", text: "x" }], /new_text/],
  ];
  const results = await run(called(...cases.map(([call]) => call)));
  cases.forEach(([, expected], n) => assert.match(results[n].content, expected));
  assert.deepEqual(await listed(memory), []);
  await memory.close();
  await refused(run(called(["remember", { text: "x" }])), "closed");
});

test("what a model remembers and retires is recorded as its doing, and can be undone", async (t) => {
  const memory = await plain(t);
  const call = caller(memory);
  const { id } = await call("remember", { text: "The user keeps bees" });
  await call("retire", { id });
  const history = await memory.history(id);
  assert.deepEqual(
    history.map(({ by, action }) => `${by} ${action}`),
    ["model add", "model retire"],
  );
  await memory.revert({ change: history[1].change });
  assert.deepEqual(await listed(memory), ["The user keeps bees"]);
});

test("the app's own mistakes are thrown at once", async (t) => {
  const memory = await plain(t);
  for (const args of [
    [Promise.resolve(memory)],
    [memory, { scop: "a" }],
    [memory, { scope: 1 }],
    [memory, { only: ["forget"] }],
  ]) {
    assert.throws(() => memoryTools(...args), { code: "invalid_argument" });
  }
  await refused(memoryTools(memory).openai.run({ choices: [] }), "invalid_argument", /choices\[0\]/);
});

test("memory files are made, edited, moved and deleted, stay out of the window, and a delete is reversible", async (t) => {
  const memory = await plain(t);
  const files = memoryFiles(memory);
  assert.match(await files.view({ path: "/memories" }), /empty/);
  const path = "/memories/trip/plan.md";
  await files.create({ path, file_text: "Ferry\n\nHostel\n" });
  await files.str_replace({ path, old_str: "Hostel", new_str: "Tent for $& nights" });
  await files.insert({ path, insert_line: 3, insert_text: "Train home\n" });
  await files.rename({ old_path: "/memories/trip/", new_path: "/memories/skye" });
  const moved = "/memories/skye/plan.md";
  assert.match(await files.view({ path: moved, view_range: [3, -1] }), /:\n +3\tTent for \$& nights\n +4\tTrain home$/);
  assert.match(await files.view({ path: "/memories/" }), /:\n\d+\t\/memories\/skye\/plan.md$/);
  assert.doesNotMatch((await memory.window("c")).system, /Ferry/);
  await refused(memoryFiles(memory, { scope: "other" }).view({ path: moved }), "not_found");

  await files.delete({ path: "/memories/skye" });
  await refused(files.view({ path: moved }), "not_found");
  await memory.revert({ change: (await memory.blockHistory(moved)).at(-1).change });
  assert.equal(
    (await memory.blocks({ name: moved, pinned: false }))[0].text,
    "Ferry\n\nTent for $& nights\nTrain home\n",
  );
});

test("no path leaves /memories, and no command overwrites by accident", async (t) => {
  const memory = await plain(t);
  const files = memoryFiles(memory);
  const [a, b] = ["/memories/a", "/memories/dir/b"];
  await Promise.all([files.create({ path: a, file_text: "" }), files.create({ path: b, file_text: "b" })]);
  const before = await memory.blocks();
  const outside = [
    "user",
    "/memories/../user",
    "/memoriesx/a",
    "/memories//a",
    "/memories/%2E%2E/a",
    "/memories/..\\a",
    "/memories/a\nb",
    "",
    7,
  ];
  for (const path of outside) {
    await refused(files.rename({ old_path: a, new_path: path }), "invalid_argument", /new_path/);
    for (const command of Object.values(files)) {
      await refused(
        command({ path, old_path: path, new_path: "/memories/c", file_text: "x" }),
        "invalid_argument",
        /path/,
      );
    }
  }
  for (const path of ["/memories", "/memories/dir", `${a}/c`])
    await refused(files.create({ path, file_text: "x" }), "invalid_argument");
  await refused(files.rename({ old_path: a, new_path: b }), "invalid_argument", /exists/);
  await refused(
    files.rename({ old_path: "/memories/dir", new_path: "/memories/dir/in" }),
    "invalid_argument",
    /itself/,
  );
  await refused(files.delete({ path: "/memories" }), "invalid_argument");
  await refused(files.insert({ path: b, insert_line: 2, insert_text: "x" }), "invalid_argument", /0 to 1/);
  await refused(files.create({ path: b, file_text: "x".repeat(50_001) }), "block_full");
  assert.deepEqual(await memory.blocks(), before);
});

test("a folder is renamed or deleted whole or not at all, and each file can be brought back", async (t) => {
  const memory = await plain(t);
  const files = memoryFiles(memory);
  const names = async () => (await memory.blocks({ pinned: false })).map(({ name }) => name);
  for (const name of ["a", "b", "c"]) await files.create({ path: `/memories/old/${name}`, file_text: name });
  const before = await names();
  const move = { old_path: "/memories/old", new_path: "/memories/new" };

  // The last file's new path is a block that no model may unpin.
  await memory.editBlock("/memories/new/c", { text: "Pinned" });
  await refused(files.rename(move), "forbidden");
  assert.deepEqual(await names(), before);
  await memory.editBlock("/memories/new/c", { drop: true });

  const { revision } = await memory.stats();
  await files.rename(move);
  await files.delete({ path: "/memories/new" });
  assert.deepEqual([await names(), (await memory.stats()).revision], [[], revision + 2]);
  await memory.revert({ change: (await memory.blockHistory("/memories/new/b")).at(-1).change });
  assert.deepEqual(await names(), ["/memories/new/b"]);
});

test("of two objects that make a file and a folder with one path at once, one is refused", async (t) => {
  const storage = new MemoryStore();
  const both = [memoryFiles(await plain(t, { storage })), memoryFiles(await plain(t, { storage }))];
  const made = ["/memories/a", "/memories/a/b"].map((path, n) => both[n].create({ path, file_text: "x" }));
  assert.deepEqual((await Promise.allSettled(made)).map(({ status }) => status).toSorted(), ["fulfilled", "rejected"]);
});

test("a long file or folder is shown in part, and says how to see the rest", async (t) => {
  const files = memoryFiles(await plain(t));
  const path = "/memories/long";
  await files.create({ path, file_text: `${"熊".repeat(999)}\n`.repeat(20) });
  assert.match(await files.view({ path }), /\n +15\t熊+\n\[Use view_range for lines 16 to 20\.\]$/);
  for (const view_range of [[0, 1], [21, -1], [2, 1], [1], [1.5, 2], "1-2"]) {
    await refused(files.view({ path, view_range }), "invalid_argument", /view_range/);
  }
  for (let n = 0; n < 20; n++) await files.create({ path: `/memories/${"x".repeat(900)}${n}`, file_text: "" });
  assert.match(await files.view({ path: "/memories" }), /\n20000\t\/memories\/long\n[^]*\n\[21 files in all\.\]$/);
});
