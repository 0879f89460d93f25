// Each method, with input that it must refuse: by code, naming the cause, and changing nothing.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openMemory } from "purrsist";
import { open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const message = (rest) => ({ role: "user", content: "Fine", ...rest });
const nested = (levels) => (levels === 0 ? 1 : { inner: nested(levels - 1) });
const cyclic = {};
cyclic.self = cyclic;

const CALLS = {
  invalid_argument: [
    ["add with no messages", (m) => m.add(), /messages/],
    ["add with a number", (m) => m.add(42), /messages/],
    ["add with null after a good message", (m) => m.add([message(), null]), /messages\[1\]/],
    ["add with content that is a number", (m) => m.add([message({ content: 7 })]), /content/],
    ["add with misspelt content", (m) => m.add([{ role: "user", contnet: "Hi" }]), /content|contnet/],
    ["add with a role that is a number", (m) => m.add([message({ role: 1 })]), /role/],
    ["add with an empty id", (m) => m.add([message({ id: "" })]), /id/],
    ["add with a misspelt option", (m) => m.add("Hi", { converstion: "c" }), /converstion/],
    ["add with a time in prose", (m) => m.add("Hi", { at: "next week" }), /\bat\b/],
    ["add with a day that does not exist", (m) => m.add("Hi", { at: "2025-02-30T00:00:00Z" }), /\bat\b/],
    ["add with an invalid Date", (m) => m.add("Hi", { at: new Date(Number.NaN) }), /\bat\b/],
    ["add with a time beyond any calendar", (m) => m.add("Hi", { at: 1e300 }), /\bat\b/],
    ["add with metadata that is text", (m) => m.add("Hi", { metadata: "tag" }), /metadata/],
    ["add with cyclic metadata", (m) => m.add("Hi", { metadata: cyclic }), /metadata/],
    ["add with a BigInt in metadata", (m) => m.add("Hi", { metadata: { n: 1n } }), /metadata/],
    ["add with a Map in metadata", (m) => m.add("Hi", { metadata: { tags: new Map() } }), /metadata/],
    ["add with half a place", (m) => m.add("Hi", { place: { document: "d" } }), /position/],
    ["search with no query", (m) => m.search(), /query/],
    ["search with a number", (m) => m.search(42), /query/],
    ["search with a misspelt option", (m) => m.search("Hi", { limt: 3 }), /limt/],
    ["search with a negative limit", (m) => m.search("Hi", { limit: -1 }), /limit.*a whole number from 0/],
    ["search with a fractional limit", (m) => m.search("Hi", { limit: 1.5 }), /limit/],
    ["search with a limit of NaN", (m) => m.search("Hi", { limit: Number.NaN }), /limit/],
    ["search with an unknown kind", (m) => m.search("Hi", { kinds: ["rumour"] }), /unknown value `rumour`/],
    ["add with metadata that is an array", (m) => m.add("Hi", { metadata: [1] }), /array, expected an object/],
    ["clear with a scope", (m) => m.clear({ scope: "play" }), /clear takes no options/],
    ["forget with a misspelt dry run", (m) => m.forget({ role: "user" }, { dryrun: true }), /dryrun/],
    ["rewind with a misspelt dry run", (m) => m.rewind("kept", { dry_run: true }), /dry_run/],
    ["rebuildFacts with a scope", (m) => m.rebuildFacts({ scope: "play" }), /rebuildFacts takes no options/],
    ["search with a time in prose", (m) => m.search("Hi", { asOf: "back then" }), /asOf/],
    ["context with a negative budget", (m) => m.context("Hi", { tokens: -5 }), /tokens/],
    ["context with a misspelt option", (m) => m.context("Hi", { token: 100 }), /token/],
    ["get with no id", (m) => m.get(), /id/],
    ["get with a number", (m) => m.get(7), /id/],
    ["list with an unknown order", (m) => m.list({ order: "sideways" }), /order/],
    ["list with a made-up cursor", (m) => m.list({ cursor: "not a cursor" }), /cursor/],
    ["list with a misspelt option", (m) => m.list({ fliter: {} }), /fliter/],
    ["conversations with a misspelt option", (m) => m.conversations({ scoep: "s" }), /scoep/],
    ["update with no changes", (m) => m.update("kept", {}), /text|metadata/],
    ["update with a misspelt change", (m) => m.update("kept", { txt: "New" }), /txt/],
    ["update with text that is a number", (m) => m.update("kept", { text: 7 }), /text/],
    ["rewind with no id", (m) => m.rewind(), /id/],
    ["delete with no id", (m) => m.delete(), /id/],
    ["delete with a misspelt option", (m) => m.delete("kept", { source: true }), /source/],
  ],
  not_found: [
    ["update of an unknown id", (m) => m.update("absent", { text: "New" }), /absent/],
    ["rewind to an unknown id", (m) => m.rewind("absent"), /absent/],
  ],
  id_conflict: [
    [
      "add with one id for two texts",
      (m) => m.add([message({ id: "x" }), message({ id: "x", content: "Other" })]),
      /x/,
    ],
  ],
  limit_exceeded: [
    ["add with over 1 MiB of text", (m) => m.add("é".repeat(2 ** 19 + 1)), /1 MiB/],
    ["update with over 1 MiB of text", (m) => m.update("kept", { text: "a".repeat(2 ** 20 + 1) }), /1 MiB/],
    ["add with over 64 KiB of metadata", (m) => m.add("Hi", { metadata: { a: "a".repeat(2 ** 16) } }), /64 KiB/],
    ["add with metadata 17 levels deep", (m) => m.add("Hi", { metadata: nested(17) }), /16/],
    ["add with metadata 1,000 levels deep", (m) => m.add("Hi", { metadata: nested(1000) }), /deep|level/],
    ["add with 10,001 messages", (m) => m.add(Array.from({ length: 10_001 }, () => message())), /10,?000/],
  ],
};

for (const [code, calls] of Object.entries(CALLS)) {
  for (const [name, call, naming] of calls) {
    test(`${name} is refused as ${code} and changes nothing`, async (t) => {
      const memory = await open(t, { embedder: false });
      await memory.add([message({ id: "kept" })]);
      const before = await memory.list();
      await refused(() => call(memory), code, naming);
      assert.deepEqual(await memory.list(), before);
    });
  }
}

test("input at each limit is taken whole", async (t) => {
  const memory = await open(t, { embedder: false, storage: { path: temporaryFolder() } });
  const text = `${"word ".repeat(2 ** 18).slice(0, 2 ** 20 - 7)} finale`;
  const { ids } = await memory.add(text, { metadata: nested(16) });
  assert.equal((await memory.get(ids[0])).content, text);
  assert.equal((await memory.search("finale")).results[0].id, ids[0]);
  assert.equal((await memory.add(Array.from({ length: 10_000 }, () => message()))).ids.length, 10_000);
});

const valid = { user: "alice", storage: "memory", embedder: false };
const OPTIONS = [
  ["a user that is empty", { user: "" }, /user/],
  ["a user that is a number", { user: 7 }, /user/],
  ["a misspelt option", { embeder: false }, /embeder/],
  ["an unknown storage", { storage: "floppy" }, /storage/],
  ["a store that lacks methods", { storage: { get() {} } }, /storage/],
  ["an unknown embedder", { embedder: "gigantic" }, /embedder/],
  ["an embedder without dimensions", { embedder: { id: "mine", embed: () => [] } }, /dimensions/],
  [
    "an unknown LLM provider",
    { llm: { provider: "oracle", model: "m", baseUrl: "http://127.0.0.1" } },
    /"anthropic"\./,
  ],
  [
    "a misspelt LLM option",
    { llm: { provider: "openai", model: "m", baseUrl: "http://127.0.0.1", apikey: "k" } },
    /apikey/,
  ],
  ["an unknown time zone", { timeZone: "Mars/Olympus" }, /timeZone/],
  ["a progress listener that is not a function", { onProgress: true }, /onProgress/],
];

for (const [name, options, naming] of OPTIONS) {
  test(`openMemory refuses ${name}`, () =>
    refused(() => openMemory({ ...valid, ...options }), "invalid_argument", naming));
}

test("a storage path that is a file is a storage failure that names it", async () => {
  const path = join(temporaryFolder(), "a-file");
  writeFileSync(path, "");
  await refused(async () => (await openMemory({ ...valid, storage: { path } })).add("Hi"), "storage_failed", /a-file/);
});
