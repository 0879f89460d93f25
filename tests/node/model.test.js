// Downloading, checking and caching the model, against servers on loopback.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cacheFolder } from "../../pkg/dist/model/folder-cache.js";
import { hubUrl, MINILM } from "../../pkg/dist/model/minilm.js";
import { defaultModelFolder, loadModel } from "../../pkg/dist/model/node.js";
import { fastestTwin } from "../../pkg/dist/model/twins.js";
import { run } from "../support/process.js";
import { files, htmlFallback, listen } from "../support/server.js";
import { modelFolder, temporaryFolder } from "../support/setup.js";

const [VOCABULARY, WEIGHTS] = [MINILM.vocabulary.name, MINILM.weights.name];
const weights = readFileSync(join(modelFolder, WEIGHTS));
const honest = files({ "/": modelFolder });
const local = await loadModel({ path: modelFolder });
const expected = [...local.embed(["hello"])[0]];

/** A server and an empty cache. `host.handle` can be changed as the test goes. */
async function setUp(t, handle = honest) {
  const host = { handle };
  const server = await listen((request, response) => host.handle(request, response));
  t.after(server.close);
  const cache = (process.env.PURRSIST_MODEL_CACHE = temporaryFolder());
  // The query keeps apart the instances of tests that happen to get the same port.
  const source = { url: `${server.url}?test=${encodeURIComponent(t.name)}` };
  const cached = () =>
    readdirSync(cache, { recursive: true })
      .map((name) => join(cache, name))
      .filter((path) => statSync(path).isFile())
      .sort();
  return Object.assign(host, { source, paths: server.paths, close: server.close, cached });
}

const onWeights = (handle) => (request, response) =>
  request.url.includes(WEIGHTS) ? handle(response) : honest(request, response);
const flipped = (at) => Buffer.from(weights).fill(weights[at] ^ 1, at, at + 1);

async function inNewProcess(source, { entry = "node", prelude = "" } = {}) {
  const program = `${prelude}
    const { loadModel } = await import("./pkg/dist/model/${entry}.js");
    let downloads = 0;
    const model = await loadModel(JSON.parse(process.argv[1]), { onDownload: () => downloads++ });
    console.log(JSON.stringify({ downloads, vector: [...model.embed(["hello"])[0]] }));`;
  return JSON.parse(await run(process.execPath, ["--input-type=module", "--eval", program, JSON.stringify(source)]));
}

test("S10: a text has the same vector alone and in any batch", () => {
  const texts = ["Where do I live?", "", "我搬到了成都", "a long walk by the river ".repeat(60), "ok"];
  const alone = texts.map((text) => local.embed([text])[0]);
  assert.deepEqual(local.embed(texts), alone);
  assert.deepEqual(local.embed(texts.toReversed()), alone.toReversed());
  assert.equal(alone[0].length, local.dimensions);
});

test("anything but an array of strings is refused", () => {
  for (const texts of ["text", [1], [null], undefined])
    assert.throws(() => local.embed(texts), { code: "invalid_argument" });
});

test("the model downloads once, with progress, and a later process needs no server", async (t) => {
  const host = await setUp(t);
  const progress = [];
  const [first, second] = await Promise.all([
    loadModel(host.source, { onProgress: () => assert.fail("a listener that throws harms nobody") }),
    loadModel(host.source, { onProgress: (event) => progress.push(event) }),
  ]);
  assert.equal(first, second);
  assert.equal(first.id, local.id);
  assert.deepEqual(host.paths, [`/${VOCABULARY}`, `/${WEIGHTS}`]);
  const loaded = progress.filter(({ file }) => file === WEIGHTS).map((event) => event.loaded);
  assert.ok(loaded.length > 10 && loaded.every((bytes, i) => i === 0 || bytes > loaded[i - 1]));
  assert.deepEqual(progress.at(-1), {
    stage: "download",
    file: WEIGHTS,
    loaded: weights.length,
    total: weights.length,
  });
  await host.close();
  assert.deepEqual(await inNewProcess(host.source), { downloads: 0, vector: expected });
});

test("S9: a URL that answers 200 with HTML is a clear error, nothing is cached, and a retry works", async (t) => {
  const host = await setUp(t, htmlFallback);
  await assert.rejects(loadModel(host.source), {
    name: "MemoryError",
    code: "model_invalid",
    message: /vocab\.txt is an HTML page/,
  });
  assert.deepEqual(host.cached(), []);
  host.handle = honest;
  assert.deepEqual([...(await loadModel(host.source)).embed(["hello"])[0]], expected);
});

const FAULTS = {
  "are an HTML page": [(response) => htmlFallback(null, response), "model_invalid", /HTML page/],
  "have one wrong bit": [(response) => response.end(flipped(weights.length - 1)), "model_invalid", /SHA-256/],
  "are cut short": [(response) => response.end(weights.subarray(0, 5e6)), "model_invalid", /5000000 bytes instead of/],
  "go on too long": [
    (response) => response.write(Buffer.concat([weights, Buffer.of(0)])),
    "model_invalid",
    /longer than/,
  ],
  "are missing": [(response) => response.writeHead(404).end(), "model_unavailable", /answered 404/],
  "break off": [
    (response) => response.write(weights.subarray(0, 5e6), () => response.destroy()),
    "model_unavailable",
    /Could not download/,
  ],
  "never start": [() => {}, "model_unavailable", /nothing arrived for 2 s/, 2000],
  "stall half way": [
    (response) => response.write(weights.subarray(0, 5e6)),
    "model_unavailable",
    /nothing arrived for 2 s/,
    2000,
  ],
};
for (const [fault, [handle, code, message, stallMs]] of Object.entries(FAULTS)) {
  test(`weights that ${fault} are refused and not cached`, async (t) => {
    const host = await setUp(t, onWeights(handle));
    await assert.rejects(loadModel(host.source, { stallMs }), (error) => {
      assert.equal(error.code, code);
      assert.match(error.message, message);
      return !error.message.includes("test=");
    });
    assert.deepEqual(
      host.cached().filter((path) => !path.endsWith(VOCABULARY)),
      [],
    );
  });
}

test("a damaged cache entry is fetched again, and a killed process's draft is cleared", async (t) => {
  const host = await setUp(t);
  await loadModel(host.source);
  const entries = host.cached();
  for (const damaged of [flipped(10e6), weights.subarray(0, 100)]) {
    writeFileSync(entries[0], damaged);
    writeFileSync(`${entries[0]}.old.partial`, "");
    utimesSync(`${entries[0]}.old.partial`, 0, 0);
    assert.deepEqual(await inNewProcess(host.source), { downloads: 1, vector: expected });
    assert.ok(readFileSync(entries[0]).equals(weights));
    assert.deepEqual(host.cached(), entries);
  }
});

test("two processes can fill one cache at once", async (t) => {
  const host = await setUp(t);
  for (const { vector } of await Promise.all([inNewProcess(host.source), inNewProcess(host.source)]))
    assert.deepEqual(vector, expected);
  assert.deepEqual(
    host.cached().map((path) => statSync(path).size),
    [weights.length, MINILM.vocabulary.size],
  );
});

test("the model loads when its cache cannot be written", async (t) => {
  const host = await setUp(t);
  writeFileSync((process.env.PURRSIST_MODEL_CACHE = join(temporaryFolder(), "a file")), "");
  assert.deepEqual([...(await loadModel(host.source)).embed(["hello"])[0]], expected);
});

test("the browser's loader works with no Cache API and no WebCrypto, as on a plain HTTP page", async (t) => {
  const host = await setUp(t);
  const prelude = `Object.defineProperty(globalThis, "crypto", { value: {} });
    (await import("./pkg/wasm/encoder.js")).initSync({ module: (await import("node:fs")).readFileSync("pkg/wasm/encoder${fastestTwin() === "relaxed" ? "_relaxed" : ""}_bg.wasm") });`;
  assert.deepEqual(await inNewProcess(host.source, { entry: "browser", prelude }), { downloads: 1, vector: expected });
  host.handle = onWeights((response) => response.end(flipped(100)));
  await assert.rejects(inNewProcess(host.source, { entry: "browser", prelude }), /SHA-256 differs/);
});

test("a download goes on while anyone waits for it, and ends when nobody does", async (t) => {
  let arrived;
  const request = new Promise((resolve) => (arrived = resolve));
  const host = await setUp(t, onWeights(arrived));
  const [first, second] = [new AbortController(), new AbortController()];
  const early = loadModel(host.source, { signal: first.signal });
  const response = await request;
  let [told, progressed] = [false, undefined];
  const progress = new Promise((resolve) => (progressed = resolve));
  const late = loadModel(host.source, {
    signal: second.signal,
    onDownload: () => (told = true),
    onProgress: progressed,
  });
  assert.ok(told, "a caller that joins a download is told of it");
  first.abort();
  await assert.rejects(early, { code: "closed" });
  response.write(weights.subarray(0, 1000));
  await progress;
  const hungUp = new Promise((resolve) => response.on("close", resolve));
  second.abort();
  await assert.rejects(late, { code: "closed" });
  await hungUp;
  host.handle = honest;
  assert.deepEqual([...(await loadModel(host.source)).embed(["hello"])[0]], expected);
});

test("a folder that lacks a file, or holds a changed one, is refused by the file's name", async () => {
  const path = temporaryFolder();
  await assert.rejects(loadModel({ path }), { code: "model_unavailable", message: /vocab\.txt/ });
  for (const name of [VOCABULARY, WEIGHTS]) cpSync(join(modelFolder, name), join(path, name));
  writeFileSync(join(path, WEIGHTS), flipped(0));
  await assert.rejects(loadModel({ path }), { code: "model_invalid", message: /model_quantized\.onnx/ });
});

test("a url that is no folder's address is refused", async () => {
  for (const url of ["", "model/", "file:///model/", "http://user:secret@127.0.0.1/"]) {
    await assert.rejects(loadModel({ url }), { code: "invalid_argument" });
  }
});

test("the default model is found under XDG_CACHE_HOME without a download", async () => {
  delete process.env.PURRSIST_MODEL_CACHE;
  process.env.XDG_CACHE_HOME = temporaryFolder();
  const folder = join(process.env.XDG_CACHE_HOME, "purrsist/models", MINILM.repository, MINILM.revision);
  assert.equal(cacheFolder(MINILM, hubUrl(MINILM)), folder);
  for (const name of [VOCABULARY, WEIGHTS]) cpSync(join(modelFolder, name), join(folder, name));
  const options = { onDownload: () => downloads++ };
  let downloads = 0;
  assert.equal(await defaultModelFolder(options), folder);
  assert.deepEqual([...(await loadModel("minilm", options)).embed(["hello"])[0]], expected);
  assert.equal(downloads, 0);
});
