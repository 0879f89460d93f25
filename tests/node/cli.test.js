// The `purrsist` command, as a person and a script use it. `model` and `mcp` have files of their own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { deleteUser, listUsers } from "purrsist";
import { SqliteStore } from "../../pkg/dist/store/sqlite.js";
import { workplace } from "../support/cli.js";
import { factsFrom, holdNextCall, scriptedLlm } from "../support/llm.js";
import { filesHolding, listed, texts } from "../support/memory.js";
import { listen } from "../support/server.js";
import { modelFolder, root, temporaryFolder } from "../support/setup.js";

const hasScript = /util-linux/.test(spawnSync("script", ["--version"], { encoding: "utf8" }).stdout ?? "");
const terminal = { skip: !hasScript && "a pseudo-terminal needs util-linux's script" };

async function stocked() {
  const here = workplace();
  await here.app(async (memory) => {
    await memory.add(
      { id: "soup", content: "Leek soup\nfor supper" },
      { conversation: "food", at: "2026-01-10T12:00Z" },
    );
    const reply = { id: "bread", role: "assistant", content: "Rye bread suits soup", metadata: { stars: 5 } };
    await memory.add(reply, { conversation: "food", at: "2026-02-10T23:30Z" });
    await memory.add({ id: "oath", content: "I serve the queen" }, { scope: "knight", at: "2026-03-10T12:00Z" });
  });
  return here;
}

const ids = (items) => items.map(({ id }) => id);
const left = (here) => here.app(async (memory) => ids((await memory.list({ allScopes: true })).items));
const lines = (...messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join("");

test("the command and an app share the default memory", async () => {
  const here = workplace();
  const options = ["--role", "assistant", "--conversation", "c", "--at", "2026-03-04T10:00Z", "--metadata", '{"a":1}'];
  const { status, stdout } = await here.run(["add", "Try", "the", "dumplings", ...options]);
  assert.equal(status, 0);
  const { text, role, conversation, at, metadata } = await here.app((memory) => memory.get(stdout.trim()));
  assert.deepEqual(
    [text, role, conversation, at, metadata],
    ["Try the dumplings", "assistant", "c", "2026-03-04T10:00:00.000Z", { a: 1 }],
  );
  const { user, messages } = await here.json(["stats"]);
  assert.deepEqual([user, messages], ["default", 1]);
});

test("an option wins over its variable, and stdin may be saved as Windows saves it", async () => {
  const path = temporaryFolder();
  const here = workplace({ PURRSIST_USER: "ann", PURRSIST_STORAGE: path });
  await here.json(["add", "-", "--user", "bo"], { input: Buffer.from("\uFEFFcafé\r\n你好\r\n", "utf16le") });
  assert.deepEqual(await listUsers({ storage: { path } }), ["bo"]);
  assert.deepEqual(await here.app(listed, { user: "bo", storage: { path } }), ["café\n你好"]);
});

test("list, search and context choose by filters, dates and scopes", async () => {
  const here = await stocked();
  const list = async (...args) => ids((await here.json(["list", ...args])).items);
  assert.deepEqual(await list("--all-scopes", "--order", "desc", "-n", "2"), ["oath", "bread"]);
  assert.deepEqual(await list("--since", "2026-02-11", "--time-zone", "Asia/Tokyo"), ["bread"]);
  assert.deepEqual(await list("--scope", "knight", "--filter", '{"not":{"id":"soup"}}', "--role", "user"), ["oath"]);
  assert.deepEqual(ids((await here.json(["search", "soup", "--metadata", '{"stars":{"gte":4}}'])).results), ["bread"]);
  const { stdout } = await here.run(["context", "-", "--before", "2026-02-01"], { input: "soup" });
  assert.match(stdout, /Leek soup/);
  assert.doesNotMatch(stdout, /Rye/);

  const page = await here.run(["list", "--limit", "1"]);
  assert.equal(page.stdout, "soup\t2026-01-10T12:00:00.000Z\tfood\tuser\tLeek soup for supper\n");
  assert.deepEqual(await list(/--cursor=\S+/.exec(page.stderr)[0]), ["bread"]);
});

test("a misspelt user or folder is an error, and nothing is made", async () => {
  const here = await stocked();
  await here.app((memory) => memory.add("Soon gone"), { user: "gone" });
  await deleteUser("gone", { storage: here.storage });
  const files = readdirSync(here.folder, { recursive: true });
  for (const args of [["search", "soup"], ["list"], ["export"], ["doctor", "--repair"], ["forget", "soup", "-y"]]) {
    const { status, stdout, stderr } = await here.run([...args, "--storage", "nowhere"]);
    assert.deepEqual([status, stdout], [1, ""], args[0]);
    assert.match(stderr, /no memory in .*nowhere/);
  }
  for (const user of ["defualt", "gone"]) {
    const { error } = JSON.parse((await here.run(["stats", "--user", user, "--json"])).stdout);
    assert.equal(error.code, "not_found");
    assert.match(error.message, /--user can be "default"\./);
  }
  assert.deepEqual(readdirSync(here.folder, { recursive: true }), files);
});

test("a wrong command line ends with 2, names its fault and stores nothing", async () => {
  const here = workplace();
  for (const [args, message] of [
    [["add", "hello", "--user", ""], /--user is empty/],
    [["add", "-"], /stdin was empty/],
    [["add", "hello", "--embedder", "minlm"], /"minlm" is not minilm/],
    [["add", "hello", "--llm-model", "m", "--llm-options", '{"apiKey":"k"}'], /PURRSIST_LLM_API_KEY/],
    [["add", "hello", "--llm-model", "m", "--llm-options", '{"batchSzie":1}'], /batchSzie/],
    [["list", "--limit", "ten"], /--limit takes a whole number/],
    [["forget", "--since", "2026", "--yes"], /--since takes a time/],
    [["forget", "--before", "2020-01-01", "--before", "2030-01-01", "--yes"], /only once/],
  ]) {
    const { status, stdout, stderr } = await here.run(args);
    assert.deepEqual([status, stdout], [2, ""], args.join(" "));
    assert.match(stderr, message);
  }
  assert.deepEqual(readdirSync(here.folder), []);
});

test("what the memory refuses is told by the option's name", async () => {
  const here = await stocked();
  const input = (await here.run(["export"])).stdout;
  for (const [args, message] of [
    [["list", "--since", "2026-13-01"], /: --since: must be/],
    [["forget", "--before", "2026-13-01", "--yes"], /: --before: must be/],
    [["list", "--as-of", "2026-13-01"], /: --as-of: must be/],
    [["list", "--filter", '{"at":{"gte":"x"}}'], /: --filter \(at\.gte\): must be/],
    [["list", "--metadata", '{"a":{"zz":1}}'], /: --metadata \(a\.zz\): unknown/],
    [["list", "--time-zone", "Mars"], /: --time-zone "Mars"/],
    [["add", "x", "--at", "2026-13-01"], /: --at: must be/],
    [["add", "x", "--id", "x".repeat(2000)], /: --id: 2000 is over/],
    [["import", "-", "--scope", "s"], /Leave --scope out/],
    [["import", "-", "--format", "mem0"], /: --format is "mem0"/],
  ]) {
    assert.match((await here.run(args, { input })).stderr, message);
  }
});

test("the manual names every command, option and variable", async () => {
  const manual = readFileSync(join(root, "docs/cli.md"), "utf8") + readFileSync(join(root, "docs/models.md"), "utf8");
  const here = workplace();
  const commands = (await here.run(["--help"])).stdout.match(/(?<=^ {2})\w+/gm);
  assert.equal(commands.length, 22);
  assert.ok(manual.includes("`purrsist --version`"));
  for (const name of commands) {
    const { stdout } = await here.run(["help", name]);
    assert.ok(stdout.startsWith(`Usage: purrsist ${name} `));
    for (const word of [name, ...stdout.match(/--[a-z-]+|PURRSIST_\w+/g)]) {
      assert.ok(manual.includes(`\`${word}`), `${name}: ${word}`);
    }
  }
});

test("forget erases nothing unless it is told what, and told yes", async () => {
  const here = await stocked();
  for (const [args, status, message] of [
    [["--yes"], 2, /Say what to forget/],
    [["--filter", "{}", "--yes"], 2, /empty/],
    [["--filter", "{}", "--role", "user", "--dry-run"], 2, /empty/],
    [["--conversation", "food"], 2, /Add --yes/],
    [["soup", "suop", "--yes"], 1, /No record has the id "suop"/],
  ]) {
    const result = await here.run(["forget", ...args]);
    assert.equal(result.status, status, args.join(" "));
    assert.match(result.stderr, message);
  }
  const { total, items } = await here.json(["forget", "--role", "user", "--dry-run", "--yes"]);
  assert.deepEqual([total, ids(items)], [2, ["soup", "oath"]]);
  assert.deepEqual(await left(here), ["soup", "bread", "oath"]);

  assert.deepEqual(await here.json(["forget", "--role", "user", "--yes"]), { messages: 2, facts: 0 });
  assert.deepEqual(filesHolding(here.folder, "serve the queen"), []);
  assert.deepEqual(await here.json(["forget", "-", "-y"], { input: "bread\r\n" }), { messages: 1, facts: 0 });
});

test("in a terminal, forget shows the records and asks", terminal, async () => {
  const here = await stocked();
  const declined = await here.inTerminal(["forget", "--conversation", "food"], { input: "\n" });
  assert.equal(declined.status, 1);
  assert.match(declined.stdout, /Leek soup[^]*Rye bread[^]*Erase 2 records/);
  assert.deepEqual(await left(here), ["soup", "bread", "oath"]);
  assert.equal((await here.inTerminal(["forget", "--conversation", "food"], { input: "y\n" })).status, 0);
  assert.deepEqual(await left(here), ["oath"]);
});

test("stored text cannot command a terminal, and JSON keeps it whole", terminal, async () => {
  const here = workplace();
  const content = "alarm \u001B]0;title\u0007 \u009B31m \u202Ereversed\rover";
  await here.app((memory) => memory.add({ content, id: "\u001B[2J", speaker: "\u001B[5m" }));
  for (const args of [["list"], ["context", "alarm"], ["export", "--format", "markdown"], ["list", "--json"]]) {
    const { stdout } = await here.inTerminal(args);
    assert.match(stdout, /alarm/);
    assert.doesNotMatch(stdout.replaceAll("\r\n", ""), /[\p{Cc}\u202E]/u, args.join(" "));
  }
  assert.deepEqual(texts((await here.json(["list"])).items), [content]);
});

test("an export restores the memory, through a file or a pipe, and importing again adds nothing", async () => {
  const [here, there] = [await stocked(), workplace()];
  const { file, bytes } = await here.json(["export", "--out", "copy.jsonl"]);
  assert.deepEqual([statSync(file).size, statSync(file).mode & 0o077], [bytes, 0]);
  const { stdout } = await here.run(["export"]);
  assert.equal(stdout, readFileSync(file, "utf8"));
  assert.equal((await there.json(["import", "-"], { input: stdout })).imported, 3);
  assert.match((await there.run(["import", file])).stdout, /^Imported 0 records.*skipped 3:\n {2}3 already here/);
  assert.deepEqual(await left(there), await left(here));

  writeFileSync(join(here.folder, "old"), "old");
  symlinkSync("old", join(here.folder, "link.md"));
  assert.equal((await here.json(["export", "-o", "link.md"])).format, "markdown");
  assert.ok(lstatSync(join(here.folder, "link.md")).isSymbolicLink());
  assert.match(readFileSync(join(here.folder, "old"), "utf8"), /Rye bread/);
});

test("an export that fails leaves the old file, and one whose reader leaves is quiet", async () => {
  const here = workplace();
  await here.app((memory) => memory.add(Array.from({ length: 40 }, (_, n) => `${n}${" ".repeat(50_000)}.`)));
  writeFileSync(join(here.folder, "copy.jsonl"), "old");
  const limited = ["-c", 'ulimit -f 512; exec "$@"', "sh", process.execPath, join(root, "pkg/dist/cli/main.js")];
  const failed = await here.run([...limited, "export", "--out", "copy.jsonl"], {}, "sh");
  assert.equal(failed.status, 1);
  assert.match(failed.stderr, /Could not write .*copy\.jsonl \(EFBIG/);
  assert.equal(readFileSync(join(here.folder, "copy.jsonl"), "utf8"), "old");
  assert.deepEqual(readdirSync(here.folder).toSorted(), [".purrsist", "copy.jsonl"]);

  const { child, ended } = here.start(["export", "--quiet"]);
  child.stdout.destroy();
  assert.deepEqual(await ended, { status: 0, stdout: "", stderr: "" });
});

test("Ctrl-C ends an import with 130, and the same import then finishes the job", async () => {
  const here = workplace();
  await here.app((memory) => memory.add("Here before"));
  const said = Array.from({ length: 1500 }, (_, n) => ({ role: "user", content: `Note ${n}${" ".repeat(1000)}.` }));
  const input = lines(...said);
  const count = () => here.app(async (memory) => (await memory.stats()).messages - 1);
  const { child, ended } = here.start(["import", "-", "--json"]);
  child.stdin.write(lines(...said.slice(0, -1)));
  while (child.exitCode === null && (await count()) === 0) await sleep(100);
  child.kill("SIGINT");
  const { status, stdout } = await ended;
  assert.deepEqual([status, JSON.parse(stdout).error.code], [130, "cancelled"]);
  const kept = await count();
  const { imported, skipped } = await here.json(["import", "-"], { input });
  assert.deepEqual([imported, skipped], [said.length - kept, kept]);
});

test("import asks whose memories to take, and tells of other pages", async () => {
  const results = ["ana", "bo"].map((user_id) => ({ id: user_id, memory: `Is called ${user_id}`, user_id }));
  const [here, input] = [workplace(), JSON.stringify({ count: 250, results })];
  assert.match((await here.run(["import", "-", "--no-wait"], { input })).stderr, /"ana", "bo".*--from-user/);
  const { stdout } = await here.run(["import", "-", "--no-wait", "--from-user", "bo"], { input });
  assert.match(stdout, /^Imported 1 record.*\n.*1 other user.*\n.*only 2 of 250/);
});

test("import says what is wrong with its file", async () => {
  const here = workplace();
  const missing = await here.run(["import", "nothing.zip"]);
  assert.deepEqual([missing.status, existsSync(here.storage.path)], [1, false]);
  assert.match(missing.stderr, /no file nothing\.zip/);
  assert.equal((await here.run(["import", "-"], { input: "Dear diary" })).status, 2);
});

test("add waits for vectors unless told not to, and a forgotten --embedder drops none", async () => {
  const here = workplace({ PURRSIST_EMBEDDER: modelFolder });
  const vectors = () => here.app(async (memory) => (await memory.stats()).vectors);
  await here.json(["add", "The invoice is due on Friday."]);
  await here.json(["add", "Our puppy chewed through two sofa cushions.", "--no-wait"]);
  assert.equal(await vectors(), 1);
  const { results, pending } = await here.json(["search", "Which furniture did the dog destroy?", "--wait"]);
  assert.deepEqual([results[0].text, pending], ["Our puppy chewed through two sofa cushions.", 0]);

  const embedder = { id: "the-apps-own", dimensions: 2, embed: (batch) => batch.map(() => [1, 0]) };
  await here.app((memory) => memory.idle(), { embedder });
  const refused = await here.run(["search", "dog"]);
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /made by the-apps-own.*--reembed/);
  assert.equal((await here.run(["add", "One more"])).status, 3);
  assert.equal((await here.json(["stats"])).model, "the-apps-own");
  await here.json(["search", "dog", "--reembed"]);
  assert.equal(await vectors(), 3);
});

test("only a command that needs the model asks for it, and without it add ends with 3", async (t) => {
  let requests = 0;
  const host = await listen((_, response) => response.writeHead(404).end(String((requests += 1))));
  t.after(host.close);
  const here = workplace({ PURRSIST_EMBEDDER: `${host.url}/model/`, PURRSIST_MODEL_CACHE: temporaryFolder() });
  for (const args of [["add", "x", "--no-wait"], ["list"], ["stats"], ["doctor"], ["export", "-o", "copy"]]) {
    await here.json(args);
  }
  await here.json(["forget", "--role", "user", "--yes"]);
  assert.equal(requests, 0);
  const { status, stdout, stderr } = await here.run(["add", "Kept all the same", "--id", "kept"]);
  assert.deepEqual([status, stdout, await left(here)], [3, "kept\n", ["kept"]]);
  assert.match(stderr, /404[^]*are stored/);
});

test("a terminal shows bars and clears them, and a pipe gets none", terminal, async () => {
  const here = workplace({ PURRSIST_EMBEDDER: modelFolder });
  writeFileSync(join(here.folder, "chat.jsonl"), lines({ role: "user", content: "I keep bees." }));
  const { status, stdout } = await here.inTerminal(["import", "chat.jsonl"]);
  assert.equal(status, 0, stdout);
  assert.match(stdout, /Importing █+ 100%[^]*Imported 1 record[^]*Making vectors [█░]+/);
  assert.ok(stdout.endsWith("\r\u001B[K"));
  assert.doesNotMatch((await here.run(["import", "chat.jsonl", "--no-wait"])).stderr, /[█░\r]/);
});

test("with an LLM, add waits for facts, and Ctrl-C meanwhile keeps the message", async (t) => {
  const script = { extract: factsFrom({ "I live in Porto.": "The user lives in Porto" }) };
  const llm = await scriptedLlm(script);
  t.after(llm.close);
  const here = workplace({ PURRSIST_LLM_BASE_URL: llm.settings.baseUrl, PURRSIST_LLM_API_KEY: "key" });
  const add = (text) => ["add", text, "--llm-model", "scripted"];
  await here.json(add("I live in Porto."));
  assert.deepEqual([llm.calls[0].model, llm.calls[0].authorization], ["scripted", "Bearer key"]);
  const { items } = await here.json(["list", "--kind", "fact"]);
  assert.deepEqual(texts(items), ["The user lives in Porto"]);
  assert.deepEqual(await here.json(["forget", items[0].id, "--sources", "--yes"]), { messages: 1, facts: 1 });

  const held = holdNextCall(script);
  t.after(held.release);
  const { child, ended } = here.start(add("I have a cat."));
  await held.arrived;
  child.kill("SIGINT");
  const { status, stdout } = await ended;
  assert.deepEqual([status, await left(here)], [130, [stdout.trim()]]);

  script.status = 401;
  assert.equal((await here.run(add("I have a dog."))).status, 3);
});

/** Overwrites a key of the default user's store. */
async function damage(here, keyOf) {
  const store = await SqliteStore.open(join(here.storage.path, readdirSync(here.storage.path)[0]), "default");
  const rows = await store.scan({ start: Uint8Array.of(0), end: Uint8Array.of(255), limit: 1000 });
  const [key, value] = rows.find(([name]) => String.fromCharCode(name[0]) === keyOf);
  await store.commit({ guard: { key, value }, writes: [{ type: "put", key, value: Uint8Array.of(1, 2, 3) }] });
  store.close();
}

test("an export that lacks a damaged record writes the rest, says so and ends with 1", async () => {
  const here = await stocked();
  await damage(here, "r");
  const outputs = [];
  for (const args of [
    ["--json", "--quiet"],
    ["--format", "markdown"],
    ["--out", "copy.jsonl"],
  ]) {
    const { status, stdout, stderr } = await here.run(["export", ...args]);
    assert.equal(status, 1, args.join(" "));
    assert.match(stderr, /Records are missing.*`purrsist doctor`/);
    outputs.push(stdout);
  }
  assert.equal(outputs[0], readFileSync(join(here.folder, "copy.jsonl"), "utf8"));
  assert.equal((await workplace().json(["import", "-"], { input: outputs[0] })).imported, 2);
});

test("doctor ends with 1 while a problem remains", async () => {
  const here = await stocked();
  const doctor = async (...args) => {
    const { status, stdout } = await here.run(["doctor", ...args, "--json"]);
    const { error, problems } = JSON.parse(stdout);
    return [status, error?.code ?? problems.map(({ what }) => what).join()];
  };
  assert.deepEqual(await doctor(), [0, ""]);
  await damage(here, "h");
  assert.deepEqual(await doctor(), [1, "storage_damaged"]);
  assert.deepEqual(await doctor("--repair"), [0, "head"]);
  assert.deepEqual(await left(here), ["soup", "bread", "oath"]);
  await damage(here, "r");
  assert.deepEqual(await doctor("--repair"), [1, "records"]);
  assert.deepEqual(await doctor("--discard"), [0, "records"]);
  assert.deepEqual(await left(here), ["bread", "oath"]);
});
