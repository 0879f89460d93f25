// `connectMemory`, in Node and in Chromium, and what it costs a page.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { SignJWT } from "jose";
import { connectMemory } from "purrsist";
import { build } from "vite";
import { launchChromium, newProfile, openTab } from "../support/browser.js";
import { plainChat, zipOf } from "../support/exports.js";
import { post, tokenFor, useWorker } from "../support/http-api.js";
import { listed, open, refused } from "../support/memory.js";
import { htmlFallback, listen } from "../support/server.js";
import { root, temporaryFolder } from "../support/setup.js";
import { startWorker } from "../support/workerd.js";

/** What an app's build makes of one import, as a module that exports it. */
async function bundle(name, entry) {
  const input = join(temporaryFolder(), "app.js");
  writeFileSync(input, `export { ${name} } from ${JSON.stringify(join(root, "pkg/dist", entry))};`);
  const options = { write: false, rolldownOptions: { input, preserveEntrySignatures: "strict" } };
  const { output } = await build({ root, configFile: false, logLevel: "warn", build: options });
  return output;
}

let script;
const page = (request, response) =>
  request.url === "/app.js"
    ? response.writeHead(200, { "content-type": "text/javascript" }).end(script)
    : htmlFallback(request, response);
const [allowed, other] = [await listen(page), await listen(page)];
after(() => Promise.all([allowed.close(), other.close()]));

const worker = useWorker(() => ({ vars: { PURRSIST_ALLOWED_ORIGINS: allowed.url } }));
const connect = async (user, options) => connectMemory({ url: worker.url, token: await tokenFor(user), ...options });

test("a connected memory gives the results and the errors of a local one", async (t) => {
  const at = new Date("2026-03-04T10:00:00Z");
  const image = { type: "image", image: Uint8Array.of(0, 255, 7), source: new URL("https://example.com/cat.png") };
  const steps = [
    (m) =>
      m.add({ id: "../a/b", content: [{ type: "text", text: "我的猫叫 Miso" }, image] }, { at, conversation: "c" }),
    (m) => m.remember("Has a cat called Miso", { id: "cat", at }),
    (m) => m.get("../a/b"),
    (m) => m.get("absent"),
    (m) => m.search("Miso", { now: at }),
    (m) => m.context("Miso", { now: at }),
    (m) => m.add({ id: "../a/b", content: "Other words" }),
    (m) => m.update("absent", { text: "x" }),
    (m) => m.search("Miso", { limt: 1 }),
    (m) => m.add("x", { metadata: { big: "x".repeat(70_000) } }),
    (m) => m.forget({ conversation: undefined }),
    (m) => m.forget({ conversation: "c" }),
    (m) => m.idle(),
    (m) => m.clear(),
    (m) => m.list(),
  ];
  const timeless = (value) =>
    Array.isArray(value)
      ? value.map(timeless)
      : value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, key === "knownAt" || timeless(field)]))
        : value;
  const outcome = (call) => call.then(timeless, ({ name, code, message }) => ({ name, code, message }));
  const [local, remote] = [await open(t, { embedder: false, timeZone: "UTC" }), await connect("twin")];
  const codes = [];
  for (const step of steps) {
    const expected = await outcome(step(local));
    assert.deepEqual(await outcome(step(remote)), expected, String(step));
    if (expected?.code) codes.push(expected.code);
  }
  assert.deepEqual(codes, ["id_conflict", "not_found", "invalid_argument", "limit_exceeded", "invalid_argument"]);
});

test("calls take effect in their order though none is awaited, writes are told, and close waits for them", async () => {
  let [inFlight, mostInFlight] = [0, 0];
  const counting = async (...request) => {
    mostInFlight = Math.max(mostInFlight, ++inFlight);
    return fetch(...request).finally(() => inFlight--);
  };
  const memory = await connect("ordered", { fetch: counting });
  const changes = [];
  memory.on("change", ({ method }) => changes.push(method));
  const calls = [memory.add("one"), listed(memory), memory.clear(), memory.add("two"), listed(memory)];
  assert.deepEqual([await calls[1], await calls[4], mostInFlight], [["one"], ["two"], 1]);
  await Promise.all([memory.stats(), memory.stats()]);
  assert.equal(mostInFlight, 2);

  void memory.add("three");
  await memory.close();
  assert.deepEqual(changes, ["add", "clear", "add", "add"]);
  await refused(memory.stats(), "closed");
});

test("an export comes a page at a time, and moves between a Worker and a device", async (t) => {
  let requests = 0;
  const memory = await connect("mover", { fetch: (...request) => (requests++, fetch(...request)) });
  const attachment = { type: "file", data: "x".repeat(600_000) };
  for (const word of ["one", "two", "three"]) await memory.add({ content: [{ type: "text", text: word }, attachment] });
  requests = 0;
  const stream = memory.export();
  const reader = stream.getReader();
  const { value: first } = await reader.read();
  assert.equal(requests, 1);
  reader.releaseLock();
  const rest = await text(stream);
  assert.equal(requests, 2);

  const local = await open(t, { embedder: false });
  await local.import(new Blob([first, rest]));
  assert.deepEqual(await listed(local), ["one", "two", "three"]);
  assert.equal((await (await connect("mover's twin")).import(local.export())).imported, 3);
});

test("a file larger than one request is read on the client, and a message larger than one is skipped", async () => {
  const memory = await connect("newcomer");
  const message = (n, size) => ({
    role: "user",
    content: [
      { type: "text", text: `Photo ${n}` },
      { type: "image", image: "A".repeat(size) },
    ],
  });
  const file = JSON.stringify([...Array.from({ length: 12 }, (_, n) => message(n, 2 ** 18)), message(12, 2 ** 21)]);
  const { imported, reasons } = await memory.import(file);
  assert.deepEqual([imported, reasons.map(({ reason, count }) => [reason, count])], [12, [["too_large", 1]]]);
  assert.equal((await memory.stats()).messages, 12);
});

test("a token function is asked once, and again when its token has expired or it has failed", async () => {
  const expired = await new SignJWT({ sub: "renewer", aud: "purrsist", exp: 1 })
    .setProtectedHeader({ alg: "HS256" })
    .sign(Buffer.from(worker.secret));
  const answers = [() => Promise.reject(new Error("Signed out")), () => expired, () => tokenFor("renewer")];
  const memory = await connectMemory({ url: new URL(worker.url), token: () => answers.shift()() });
  await refused(memory.stats(), "unauthorized", /Signed out/);
  await Promise.all([memory.stats(), memory.stats(), memory.add("once")]);
  assert.deepEqual(await listed(memory), ["once"]);

  let asked = 0;
  const stale = await connectMemory({ url: worker.url, token: () => (asked++, expired) });
  await refused(stale.stats(), "unauthorized", /expired/);
  assert.equal(asked, 2);
});

test("the secret connects to the user that it names, and a token only to its own", async () => {
  await (await connect("李/明")).add("Mine");
  assert.deepEqual(await listed(await connectMemory({ url: worker.url, token: worker.secret, user: "李/明" })), [
    "Mine",
  ]);
  await refused((await connect("eve", { user: "李/明" })).list(), "forbidden");
});

test("a body far over the limit is refused by name, and the connection goes on", async () => {
  const memory = await connect("bulky");
  await refused(memory.add("x".repeat(8 * 2 ** 20)), "limit_exceeded", /PURRSIST_MAX_BODY_BYTES/);
  assert.equal((await memory.stats()).messages, 0);
});

test("a handler under a base path is reached there, and describes itself there", async (t) => {
  const mounted = await startWorker({ entry: "tests/support/mounted-worker.js" });
  t.after(() => mounted.stop());
  const url = `${mounted.url}/memory`;
  assert.equal((await (await connect("nested", { url: `${url}/` })).add("Hello")).ids.length, 1);
  const headers = { authorization: `Bearer ${mounted.secret}` };
  assert.deepEqual((await (await fetch(`${url}/purrsist/v1/openapi.json`, { headers })).json()).servers, [{ url }]);
  await refused((await connect("nested", { url: mounted.url })).stats(), "not_found", /\/memory\/purrsist/);
});

test("an app's Worker imports a zip from a request's body", async (t) => {
  const mounted = await startWorker({ entry: "tests/support/mounted-worker.js" });
  t.after(() => mounted.stop());
  const body = await zipOf({ "conversations.json": JSON.stringify([plainChat("a", ["Hello", "Hi"])]) });
  const report = await (await fetch(`${mounted.url}/upload`, { method: "POST", body })).json();
  assert.deepEqual(report, { format: "chatgpt", imported: 2, skipped: 0, reasons: [] });
  assert.deepEqual(await listed(await connect("uploader", { url: `${mounted.url}/memory` })), ["Hello", "Hi"]);
});

test("content that an HTTP caller tagged wrongly stays readable", async () => {
  const content = [{ type: "image", image: { $purrsist: ["Uint8Array", "not base64!"] } }];
  await post(worker, "add", await tokenFor("tagger"), { messages: { id: "tagged", content } });
  assert.deepEqual((await (await connect("tagger")).get("tagged")).content, content);
});

test("wrong options and wrong addresses are explained", async (t) => {
  const good = { url: worker.url, token: "t" };
  for (const [wrong, naming] of [
    [{ url: undefined }, /url/],
    [{ url: "memory.example.com" }, /url/],
    [{ url: `${worker.url}/?user=a` }, /url/],
    [{ token: undefined }, /token/],
    [{ user: "" }, /user/],
    [{ tokne: "t" }, /tokne/],
  ]) {
    await refused(connectMemory({ ...good, ...wrong }), "invalid_argument", naming);
  }
  const statsWith = async (options) => (await connectMemory({ ...good, ...options })).stats();
  await refused(statsWith({ token: async () => ({ token: "t" }) }), "unauthorized", /string/);
  await refused(statsWith({ url: other.url }), "network_failed", /HTTP 200/);

  const hangsUp = await listen((request) => request.destroy());
  const redirects = await listen((_request, response) =>
    response.writeHead(307, { location: `${other.url}/led` }).end(),
  );
  t.after(() => Promise.all([hangsUp.close(), redirects.close()]));
  await refused(statsWith({ url: hangsUp.url }), "network_failed", /could not be reached/);
  await refused(statsWith({ url: redirects.url }), "network_failed", /HTTP 307/);
  assert.ok(!other.paths.includes("/led"));
});

test("an app that imports only openMemory gets none of it but the requests that sync shares", async () => {
  const code = (await bundle("openMemory", "index.js")).map((file) => file.code ?? "").join();
  assert.match(code, /This memory is closed/);
  assert.doesNotMatch(code, /needs openMemory|rebuildFacts:/);
});

test("a few kilobytes of script remember from an allowed origin in Chromium, and cannot from another", async (t) => {
  const bundled = await bundle("connectMemory", "remote/index.js");
  const files = bundled.filter(({ fileName }) => !/\/importer[-_]/.test(fileName));
  assert.equal(files.length, 1);
  script = files[0].code;
  t.diagnostic(`${gzipSync(script).length} bytes, gzip`);
  assert.ok(gzipSync(script).length < 5000);

  const browser = await launchChromium();
  const profile = await newProfile(t, browser);
  t.after(() => browser.close());
  const token = await tokenFor("browsing");
  const from = async ({ url }) =>
    (await openTab(profile, url)).evaluate(
      async (options) => {
        const { connectMemory: connectInPage } = await import("/app.js");
        const memory = await connectInPage({ url: options.url, token: async () => options.token });
        const code = (error) => error.code;
        return [
          await memory.add(`Written at ${location.origin}`).then(() => "stored", code),
          await memory.search("written").then(({ results }) => results[0].text, code),
          await memory.retire("absent").catch(code),
        ];
      },
      { url: worker.url, token },
    );
  assert.deepEqual(await from(allowed), ["stored", `Written at ${allowed.url}`, "not_found"]);
  assert.deepEqual(await from(other), ["network_failed", "network_failed", "network_failed"]);
  assert.deepEqual(await listed(await connect("browsing")), [`Written at ${allowed.url}`]);
});
