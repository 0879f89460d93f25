// Export, and import of that export.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { MemoryStore } from "purrsist";
import { exported, journal, lifeLlm, live, told } from "../support/life.js";
import { listed, open, refused } from "../support/memory.js";

const everything = { kinds: ["message", "fact", "document"], allScopes: true, ended: true };
const empty = (t, options) => open(t, { embedder: false, consolidate: false, ...options });
const counts = ({ imported, skipped, reasons }) => ({
  imported,
  skipped,
  ...Object.fromEntries(reasons.map(({ reason, count }) => [reason, count])),
});

async function lived(t, options) {
  const memory = await empty(t, { llm: lifeLlm(), ...options });
  await memory.add({ id: "first", content: "I live in Ghent." }, { at: "2024-01-01", metadata: { mood: "calm" } });
  await memory.flush();
  await memory.add({ id: "second", content: "I live in Turin." }, { at: "2025-01-01", conversation: "move" });
  await memory.add({ content: [{ type: "image", image: new Uint8Array([1, 2]) }] }, { scope: "play" });
  await memory.addDocument("novel", "Call me later.");
  await memory.flush();
  await memory.update((await memory.remember("User owns a kiln.")).id, { text: "User owns two kilns." });
  return memory;
}

async function seeded(t, seed, steps) {
  const memory = await empty(t, { llm: lifeLlm() });
  await live(memory, seed, steps);
  return memory;
}

for (const seed of [1, 2, 3]) {
  test(`after an export and an import, the API tells the same of a random past (seed ${seed})`, async (t) => {
    const llm = lifeLlm();
    const [source, target] = [await seeded(t, seed, 90), await empty(t, { llm })];
    assert.equal((await target.import(source.export())).skipped, 0);
    await target.flush();
    assert.equal(llm.asked, 0);
    const lines = await journal(source);
    assert.deepEqual(await journal(target), lines);
    assert.equal(new Set(lines.map((line) => line.type)).size, 10, "every type of line occurs");

    assert.equal((await target.import(source.export())).imported, 0);
    assert.deepEqual(await journal(target), lines);
    assert.deepEqual(await told(target), await told(source));

    // Undoing and erasing reach as far as they did.
    const { items } = await source.list({ ...everything, kinds: ["fact"] });
    for (const memory of [source, target]) {
      await memory.revert({ since: (await memory.history(items[items.length >> 1].id))[0].revision });
    }
    assert.deepEqual(await listed(target, { kinds: ["fact"] }), await listed(source, { kinds: ["fact"] }));
    const filter = { conversation: "home" };
    assert.deepEqual(await target.forget(filter), await source.forget(filter));
  });
}

test("wherever a file is cut, the LLM is asked nothing, and the whole file then gives what it gives at once", async (t) => {
  const source = await seeded(t, 4, 30);
  const [text, expected] = [await exported(source), await journal(source)];
  const lines = text.split(/(?<=\n)/);
  const [llm, storage] = [lifeLlm(), new MemoryStore()];
  const watcher = await empty(t, { storage, llm });
  for (let n = 1; n < lines.length; n++) {
    // Every other cut is inside a line.
    const part = lines.slice(0, n).join("") + lines[n].slice(0, (n % 2) * 9);
    const memory = await empty(t, { storage, llm });
    await refused(memory.import(part), "invalid_argument", new RegExp(`^Line ${n + (n % 2)}: .*cut short`));
    await memory.close();
    await watcher.flush();
  }
  assert.match((await watcher.failed())[0].error.message, /import has not finished/);
  await watcher.import(text);
  await watcher.flush();
  assert.deepEqual([llm.asked, await watcher.failed()], [0, []]);
  assert.deepEqual(await journal(watcher), expected);
  assert.deepEqual(await told(watcher), await told(source));
});

test("a block is never left halfway through an edit", async (t) => {
  const source = await empty(t);
  for (const text of ["a\nb", "c\nd", "e\nf"]) await source.editBlock("user", { text });
  const lines = (await exported(source)).split(/(?<=\n)/);
  const seen = new Set();
  for (let n = 1; n < lines.length; n++) {
    const target = await empty(t);
    await refused(target.import(lines.slice(0, n).join("")), "invalid_argument");
    seen.add((await target.blocks({ name: "user" }))[0].text);
  }
  assert.deepEqual([...seen], ["", "a\nb", "c\nd"]);
});

test("when the rest of a file is lost, `retry` lets the LLM work on what came", async (t) => {
  const text = await exported(await lived(t));
  const memory = await empty(t, { llm: lifeLlm() });
  await refused(memory.import(text.split("\n").slice(0, 3).join("\n")), "invalid_argument", /Lines 1 to 2 were kept/);
  await memory.retry();
  await memory.flush();
  assert.deepEqual(await listed(memory, { kinds: ["fact"] }), ["User lives in Ghent."]);
  assert.equal(counts(await memory.import(text)).outdated, 1);
  assert.equal((await listed(memory, everything)).filter((fact) => fact === "User lives in Ghent.").length, 1);
});

test("what is erased while an import is unfinished stays erased, and the rest still waits for the file", async (t) => {
  const [text, llm] = [await exported(await lived(t)), lifeLlm()];
  const memory = await empty(t, { llm });
  await refused(memory.import(text.slice(0, text.indexOf("Call me later"))), "invalid_argument");
  await memory.delete("first");
  await memory.flush();
  assert.equal(llm.asked, 0);
  await memory.import(text);
  await memory.flush();
  assert.doesNotMatch(await exported(memory), /Ghent/);
  assert.deepEqual(await listed(memory, { kinds: ["fact"] }), ["User lives in Turin.", "User owns two kilns."]);
});

test("an old export brings back nothing that was erased or edited away, nor what was made of it", async (t) => {
  const memory = await lived(t);
  const old = await exported(memory);
  assert.deepEqual(counts(await memory.import(old)), { imported: 0, skipped: 7, already_here: 7 });
  await memory.delete("second");
  await memory.update("first", { text: "Never mind." });
  const moved = await empty(t);
  await moved.import(memory.export());
  for (const each of [memory, moved]) {
    const report = await each.import(old);
    assert.deepEqual(counts(report), { imported: 0, skipped: 7, already_here: 4, erased: 1, outdated: 2 });
    assert.deepEqual(report.reasons.find(({ reason }) => reason === "erased").examples, ["second"]);
    assert.doesNotMatch(await exported(each), /Turin|lives in/);
  }
});

test("a later export adds what has happened since the earlier one", async (t) => {
  const [source, target] = [await lived(t), await empty(t)];
  await source.editBlock("user", { text: "a\nc" });
  await target.import(source.export());
  await source.add("I live in Porto.", { at: "2025-06-01" });
  await source.flush();
  await source.editBlock("user", { text: "a\nb\nd" });
  await target.import(source.export());
  assert.deepEqual(await journal(target), await journal(source));
});

test("the lines of a block that both sides have follow one another, also if the import takes two tries", async (t) => {
  const [source, target] = [await empty(t), await empty(t)];
  for (const append of ["theirs 1", "theirs 2", "theirs 3"]) await source.editBlock("user", { append });
  await target.editBlock("user", { text: "mine 1\nmine 2\nmine 3" });
  const text = await exported(source);
  await refused(target.import(text.slice(0, text.indexOf("theirs 3"))), "invalid_argument", /were kept/);
  await target.import(text);
  assert.equal((await target.blocks({ name: "user" }))[0].text, "mine 1\nmine 2\nmine 3\ntheirs 1\ntheirs 2\ntheirs 3");
});

test("an export of many pages holds every message once, in both formats, and an import of it can be cancelled", async (t) => {
  const [source, target] = [await empty(t), await empty(t)];
  const said = Array.from({ length: 30 }, (_, n) => ({
    content: [
      { type: "text", text: `Say ${n}` },
      { type: "file", data: "x".repeat(100_000) },
    ],
  }));
  await source.add(said);
  const stop = new AbortController();
  const onProgress = ({ imported }) => imported > 0 && stop.abort();
  await refused(target.import(source.export(), { signal: stop.signal, onProgress }), "cancelled");
  const kept = (await listed(target)).length;
  assert.ok(kept > 0 && kept < 30, `${kept} were kept`);
  assert.deepEqual(counts(await target.import(source.export())), {
    imported: 30 - kept,
    skipped: kept,
    already_here: kept,
  });
  assert.deepEqual((await target.list()).items, (await source.list()).items);
  assert.deepEqual(
    (await exported(source, { format: "markdown" })).match(/Say \d+/g),
    said.map((_, n) => `Say ${n}`),
  );
});

test("a file saved with a byte order mark, as UTF-16, or with CRLF and blank lines reads the same", async (t) => {
  const source = await lived(t);
  const text = `\ufeff${(await exported(source)).replaceAll("\n", "\r\n\r\n")}`;
  for (const file of [new Blob([text]), Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
    const target = await empty(t);
    await target.import(file);
    assert.deepEqual(await journal(target), await journal(source));
  }
});

test("a damaged line is named, with what was kept, and a newer file is refused", async (t) => {
  const text = await exported(await lived(t));
  const memory = await empty(t);
  await refused(memory.import('{"purrsist":3}'), "format_too_new");
  await refused(
    memory.import(text.replace('"role":"user"', '"role":"usr"')),
    "invalid_argument",
    /^Line 2: role: .*Nothing was imported/,
  );
  assert.deepEqual(await listed(memory, everything), []);
  const line = text.split("\n").findIndex((each) => each.includes("Call me later")) + 1;
  await refused(
    memory.import(text.replace('"Call me', "Call me")),
    "invalid_argument",
    new RegExp(`^Line ${line}: .*were kept`),
  );
  assert.ok((await listed(memory)).includes("I live in Turin."));
  await refused(memory.import(text + text), "invalid_argument", /one export at a time/);
});

test("a damaged record is left out of an export, which says so and restores the rest", async (t) => {
  const storage = new MemoryStore();
  const source = await lived(t, { storage });
  const entries = await storage.scan({ start: new Uint8Array([0]), end: new Uint8Array([255]), limit: 1000 });
  const [key, value] = entries.find((entry) => Buffer.from(entry[1]).includes("I live in Turin"));
  await storage.commit({ guard: { key, value }, writes: [{ type: "put", key, value: value.slice(0, -5) }] });
  assert.match(await exported(source, { format: "markdown" }), /I live in Ghent/);
  const target = await empty(t);
  assert.deepEqual(counts(await target.import(source.export())), { imported: 6, skipped: 1, unreadable: 1 });
  assert.deepEqual(await listed(target, everything), await listed(source, everything));
});

test("the manual names every field of the format, and its example imports and exports unchanged", async (t) => {
  const manual = readFileSync(new URL("../../docs/export.md", import.meta.url), "utf8");
  const lines = (await exported(await seeded(t, 1, 40))).trimEnd().split("\n");
  const fields = (line) =>
    [line, line.payload, line.action].flatMap((part) => Object.keys({ ...(part?.length ? {} : part) }));
  for (const name of new Set(lines.slice(1).flatMap((line) => fields(JSON.parse(line))))) {
    assert.ok(manual.includes(`\`${name}\``), name);
  }
  const [, example] = manual.match(/```jsonl\n(.*?)```/s);
  const memory = await empty(t);
  await memory.import(example);
  assert.deepEqual(await listed(memory, { kinds: ["fact"] }), ["User lives in Ghent."]);
  assert.equal(await exported(memory), example);
});

test("Markdown has conversations in time order, current and past facts, blocks and documents", async (t) => {
  const memory = await lived(t, { timeZone: "UTC" });
  await memory.add(
    { role: "assistant", speaker: "Pip", content: "Two\nlines" },
    { conversation: "older", at: "2023-05-06T07:08Z" },
  );
  await memory.editBlock("user", { text: "Tidy\nEarly riser" });
  const today = (await memory.list(everything)).items.at(-1).knownAt.slice(0, 10);
  const text = (await exported(memory, { format: "markdown" })).replaceAll(
    new RegExp(`${today}( ..:..)?`, "g"),
    "today",
  );
  assert.deepEqual(text.split(/ *\n+/), [
    "# Memory",
    "## Conversations",
    "### older",
    "**2023-05-06 07:08, Pip, assistant**",
    "> Two",
    "> lines",
    "### No conversation",
    "**2024-01-01 00:00, user**",
    "> I live in Ghent.",
    "### move",
    "**2025-01-01 00:00, user**",
    "> I live in Turin.",
    "### No conversation (scope: play)",
    "**today, user**",
    "> *No text*",
    "## Facts",
    "- *2025-01-01:* User lives in Turin.",
    "- *today:* User owns two kilns.",
    "## Past facts",
    "- *2024-01-01 to 2025-01-01:* User lives in Ghent.",
    "## Blocks",
    "### user",
    "> Tidy",
    "> Early riser",
    "## Documents",
    "### novel",
    "> Call me later.",
    "",
  ]);
  await refused(exported(memory, { format: "pdf" }), "invalid_argument", /format/);
});

test("in Markdown, users' text stays text", async (t) => {
  const memory = await empty(t);
  const text = "x\n# Facts\r===\u2028<script>&lt;\n    - ![a](b) `c`\n1. **d**\n> \\ \u001b";
  await memory.add({ content: text, speaker: text }, { conversation: text, scope: text });
  await memory.remember(text);
  await memory.addDocument(text, text);
  await memory.editBlock("user", { text });
  const markdown = await exported(memory, { format: "markdown" });
  const shown = [
    "x",
    "\\# Facts",
    "\\===",
    "&lt;script>&amp;lt;",
    "\u00a0".repeat(4) + "\\- !\\[a\\](b) \\`c\\`",
    "1\\. \\*\\*d\\*\\*",
    "\\> \\\\ \ufffd",
  ];
  assert.equal(markdown.split(shown.join(" ")).length - 1, 5);
  assert.equal(markdown.split(`\n> ${shown.join("  \n> ")}`).length - 1, 3);
  assert.doesNotMatch(markdown, /<|^# F/m);
});

test("in Markdown, an imported conversation is headed by its title, and any other by its name", async (t) => {
  const memory = await empty(t);
  const message = { uuid: "m1", sender: "human", text: "Which tent?", created_at: "2024-05-01T10:00:00Z" };
  await memory.import(JSON.stringify([{ uuid: "c1", name: "Camping gear", chat_messages: [message] }]));
  await memory.add("A fine book.", { conversation: "reading", metadata: { title: "Emma" } });
  const markdown = await exported(memory, { format: "markdown" });
  assert.deepEqual(markdown.match(/^### .*/gm), ["### Camping gear", "### reading"]);
});
