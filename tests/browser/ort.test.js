// purrsist/ort in a page: on MiniLM, on tiny models whose vectors are known, and on a software WebGPU adapter.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { loadOrtEmbedder } from "purrsist/ort";
import { Tokenizer } from "tokenizers";
import { build } from "vite";
import { loadModel } from "../../pkg/dist/model/node.js";
import { launchBrowser, newProfile, openTab } from "../support/browser.js";
import { published, REFERENCE_TOKENIZER } from "../support/published.js";
import { files, htmlFallback, listen } from "../support/server.js";
import { modelFolder, root, temporaryFolder } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";
import { tinyModel, TOKENIZERS, VOCABULARY_SIZE } from "../support/tiny-models.js";

const MINILM = { runtime: "/ort/", model: "/model/onnx/model_quantized.onnx", tokenizer: "/tokenizer.json" };
const TINY = { runtime: "/ort", model: "/tiny.onnx", tokenizer: "/WordPiece.json" };
const POLICY = "script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' blob:";
const [OPEN, CLOSE, A, CAT, ACT] = [0, 1, 3, 4, 5];

let browser, server, origin;

before(async () => {
  const outDir = temporaryFolder();
  const site = join(root, "tests/support/ort-site");
  await build({ root: site, configFile: false, logLevel: "warn", build: { outDir, emptyOutDir: true } });
  const runtime = join(root, "node_modules/onnxruntime-web/dist");
  const folders = files({ "/model/": modelFolder, "/ort/": runtime, "/script-only/": runtime, "/": outDir });
  const bodies = {
    "/tokenizer.json": await published(REFERENCE_TOKENIZER),
    "/tiny.onnx": tinyModel(),
    "/cut.onnx": tinyModel().subarray(0, 300),
    "/sentence.onnx": tinyModel({ sentence: true, int32: true }),
    "/image.onnx": tinyModel({ extraInput: "pixel_values" }),
    "/config.json": "{}",
    ...Object.fromEntries(Object.entries(TOKENIZERS).map(([kind, json]) => [`/${kind}.json`, json])),
  };
  server = await listen((request, response) => {
    if (request.url === "/?policy") response.setHeader("content-security-policy", POLICY);
    if (request.url in bodies) return response.end(bodies[request.url]);
    if (request.url === "/app.onnx") return htmlFallback(request, response);
    if (request.url.startsWith("/script-only/ort-wasm")) return response.writeHead(404).end();
    return folders(request, response);
  });
  // ort-web sends no telemetry from 127.0.0.1 or under automation whatever it is told, so the page shows neither.
  origin = server.url.replace("127.0.0.1", "app.localhost");
  const webgpu = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];
  browser = await launchBrowser({ chromiumFlags: webgpu });
});

after(async () => {
  await browser?.close();
  await server?.close();
});

/** A page that cannot reach another origin. `outside` lists its attempts. */
async function openPage(t, path = "/") {
  const profile = await newProfile(t, browser, { baseURL: origin });
  const outside = [];
  await profile.route(
    (url) => url.origin !== origin,
    (route) => (outside.push(route.request().url()), route.abort()),
  );
  await profile.addInitScript(() => {
    Object.defineProperty(navigator, "webdriver", { value: false });
    window.beacons = [];
    navigator.sendBeacon = (url) => window.beacons.push(url) > 0;
  });
  const page = await openTab(profile, origin + path);
  const attempt = (options, texts = [], kind) =>
    page.evaluate(
      async ([options, texts, kind]) => {
        try {
          const embedder = await window.loadOrtEmbedder(options);
          const vectors = await embedder.embed(texts, kind && { kind }).finally(embedder.close);
          return { id: embedder.id, dimensions: embedder.dimensions, vectors: vectors.map((vector) => [...vector]) };
        } catch (error) {
          return { error: `${error.name} ${error.code}: ${error.message}` };
        }
      },
      [options, texts, kind],
    );
  return {
    page,
    outside: async () => [...outside, ...(await page.evaluate(() => window.beacons))],
    async embed(options, texts, kind) {
      const result = await attempt(options, texts, kind);
      assert.equal(result.error, undefined);
      return result;
    },
    refuses: async (options, pattern, texts) => assert.match((await attempt(options, texts)).error ?? "", pattern),
  };
}

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

function assertCounts(vector, tokens) {
  const counts = Array.from({ length: VOCABULARY_SIZE }, (_, id) => tokens.filter((token) => token === id).length);
  const expected = counts.map((count) => (count / Math.hypot(...counts)).toFixed(5));
  assert.deepEqual(
    vector.map((value) => value.toFixed(5)),
    expected,
  );
}

describe("on the CPU", () => {
  let tab, closeTab;
  before(async () => void (tab = await openPage({ after: (close) => (closeTab = close) })));
  after(() => closeTab?.());

  test("a memory on MiniLM finds a message by a paraphrase", async () => {
    const { texts, progress } = await tab.page.evaluate(
      async ([options, statement, question]) => {
        const progress = {};
        const onProgress = ({ file, loaded, total }) => (progress[file] = loaded / total);
        window.minilm = await window.loadOrtEmbedder({ ...options, onProgress });
        const memory = await window.openMemory({ storage: "memory", embedder: window.minilm });
        await memory.add("The invoice is due on Friday.", { conversation: "work" });
        await memory.add(statement, { conversation: "home" });
        await memory.add("I booked a flight to Lisbon.", { conversation: "travel" });
        await memory.idle();
        const { results } = await memory.search(question);
        await memory.close();
        return { texts: results.map(({ text }) => text), progress };
      },
      [MINILM, STATEMENT, PARAPHRASE],
    );
    assert.equal(texts[0], STATEMENT);
    assert.deepEqual(progress, { tokenizer: 1, model: 1 });
  });

  test("MiniLM's vectors agree with the built-in encoder's", async (t) => {
    const texts = [STATEMENT, PARAPHRASE, "Café naïve, 東京 🙂 order #4471-B", "", `${STATEMENT} `.repeat(6)];
    const vectors = await tab.page.evaluate(
      async (texts) => (await window.minilm.embed(texts)).map((vector) => [...vector]),
      texts,
    );
    const builtIn = await (await loadModel({ path: modelFolder })).embed(texts);
    const cosines = vectors.map((vector, i) => dot(vector, builtIn[i]));
    t.diagnostic(`cosines: ${cosines.map((cosine) => cosine.toFixed(4)).join(" ")}`);
    assert.ok(Math.min(...cosines) > 0.98, String(cosines));
    assert.ok(dot(vectors[0], builtIn[2]) < 0.5);
  });

  for (const [kind, json] of Object.entries(TOKENIZERS)) {
    test(`a ${kind} tokenizer gives the tokens that Hugging Face's native one gives`, async () => {
      const texts = ["A cat acts", "cats at a cat", "a x"];
      const { vectors, dimensions } = await tab.embed({ ...TINY, tokenizer: `/${kind}.json` }, texts);
      assert.equal(dimensions, VOCABULARY_SIZE);
      const reference = Tokenizer.fromString(json);
      for (const [i, text] of texts.entries()) assertCounts(vectors[i], (await reference.encode(text)).getIds());
    });
  }

  test("a text's vector is the mean of its tokens, its first token, or the model's sentence embedding", async () => {
    const vectorOf = async (options) => (await tab.embed({ ...TINY, ...options }, ["cat cat"])).vectors[0];
    assertCounts(await vectorOf({}), [OPEN, CAT, CAT, CLOSE]);
    assertCounts(await vectorOf({ pooling: "cls" }), [OPEN]);
    assertCounts(await vectorOf({ model: "/sentence.onnx" }), [OPEN, CAT, CLOSE]);
    assertCounts(await vectorOf({ model: "/sentence.onnx", pooling: "mean" }), [OPEN, CAT, CAT, CLOSE]);
  });

  test("a long text is cut, and keeps its prefix and special tokens", async () => {
    const { vectors } = await tab.embed({ ...TINY, passagePrefix: "act ", maxTokens: 5 }, [
      "a",
      `a ${"cat ".repeat(1e5)}`,
    ]);
    assertCounts(vectors[0], [OPEN, ACT, A, CLOSE]);
    assertCounts(vectors[1], [OPEN, ACT, A, CAT, CLOSE]);
  });

  test("a query and a passage each get their own prefix", async () => {
    const options = { ...TINY, queryPrefix: "cat ", passagePrefix: "act " };
    assertCounts((await tab.embed(options, ["a"], "query")).vectors[0], [OPEN, CAT, A, CLOSE]);
    assertCounts((await tab.embed(options, ["a"], "passage")).vectors[0], [OPEN, ACT, A, CLOSE]);
  });

  test("the id changes with whatever changes the vectors, and not with where the bytes came from", async () => {
    const changes = [
      {},
      { model: "/sentence.onnx", pooling: "mean" },
      { model: "/sentence.onnx" },
      { tokenizer: "/BPE.json" },
      { pooling: "cls" },
      { queryPrefix: "a " },
      { passagePrefix: "a " },
      { maxTokens: 8 },
    ];
    const ids = [];
    for (const change of changes) ids.push((await tab.embed({ ...TINY, ...change })).id);
    assert.equal(new Set(ids).size, changes.length);
    assert.equal((await tab.embed({ ...TINY, model: new Uint8Array(tinyModel()), pooling: "mean" })).id, ids[0]);
  });

  test("a query does not wait behind a batch, and a closed embedder refuses", async () => {
    const events = await tab.page.evaluate(async (options) => {
      const embedder = await window.loadOrtEmbedder(options);
      const events = [];
      await Promise.all([
        embedder.embed(Array(10).fill("cat")).then(() => events.push("batch")),
        embedder.embed(["a"]).then(() => events.push("query")),
      ]);
      await Promise.all([embedder.close(), embedder.close()]);
      return [...events, await embedder.embed(["a"]).catch((error) => error.code)];
    }, TINY);
    assert.deepEqual(events, ["query", "batch", "closed"]);
  });

  test("bad files and options get an error that names the cause, and the runtime works afterwards", async () => {
    const cases = [
      [{ model: "/absent.onnx" }, /model_unavailable: .*absent\.onnx.*404/],
      [{ model: "/app.onnx" }, /model_unavailable: .*HTML page/],
      [{ model: "/cut.onnx" }, /model_invalid: .*cut\.onnx.*whole ONNX model/],
      [{ model: new Uint8Array() }, /model_invalid: The model did not load/],
      [{ model: "/image.onnx" }, /model_invalid: .*"pixel_values"/],
      [{ tokenizer: "/tiny.onnx" }, /model_invalid: .*tiny\.onnx must be a tokenizer\.json/],
      [{ tokenizer: "/config.json" }, /model_invalid: .*config\.json must be a tokenizer\.json/],
      [{ tokenizer: "/tokenizer.json" }, /model_invalid: .*made for this tokenizer/],
      [{ output: "logits" }, /invalid_argument: .*"logits".*last_hidden_state/],
      [{ model: "/sentence.onnx", output: "sentence_embedding", pooling: "cls" }, /invalid_argument: .*Leave out/],
      [{ maxTokens: 2 }, /invalid_argument: maxTokens \(2\) leaves no room/],
      [{ pooling: "max" }, /invalid_argument: pooling must be/],
      [{ poling: "cls" }, /invalid_argument: .*"poling"/],
      [{ runtime: undefined }, /invalid_argument: runtime must be/],
      [{ runtime: "/other/" }, /invalid_argument: A page has one runtime/],
      [{ device: "webgpu" }, /unsupported: .*WebGPU/],
    ];
    for (const [change, pattern] of cases) await tab.refuses({ ...TINY, ...change }, pattern);
    await tab.refuses(TINY, /invalid_argument: .*array of strings/, [1]);
    assertCounts((await tab.embed(TINY, ["cat"])).vectors[0], [OPEN, CAT, CLOSE]);
  });

  test("no request or beacon was aimed at another origin", async () => {
    await tab.embed(TINY, ["cat"]);
    assert.equal(await tab.page.evaluate(() => navigator.webdriver), false);
    assert.deepEqual(await tab.outside(), []);
  });
});

test("a runtime folder that lacks a file is named in the error", async (t) => {
  const tab = await openPage(t);
  await tab.refuses({ ...TINY, runtime: "/absent/" }, /model_unavailable: .*absent\/.*ort\.wasm\.min\.js did not load/);
  await tab.refuses({ ...TINY, runtime: "/script-only/" }, /model_unavailable: .*threaded\.wasm in .*script-only/);
  assert.deepEqual(await tab.outside(), []);
});

test("without an adapter, WebGPU is refused and does not become the CPU", async (t) => {
  const tab = await openPage(t);
  await tab.page.evaluate(() => void (navigator.gpu && (navigator.gpu.requestAdapter = async () => null)));
  await tab.refuses({ ...TINY, device: "webgpu" }, /unsupported: .*no WebGPU adapter/);
});

test("under the documented policy, WebGPU's work goes to the adapter and the CPU's does not", async (t) => {
  const tab = await openPage(t, "/?policy");
  if (!(await tab.page.evaluate(async () => Boolean(await navigator.gpu?.requestAdapter())))) {
    return t.skip("this browser has no software WebGPU adapter");
  }
  await tab.page.evaluate(() => {
    const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
    window.dispatches = 0;
    GPUComputePassEncoder.prototype.dispatchWorkgroups = function (...counts) {
      window.dispatches += 1;
      return dispatchWorkgroups.apply(this, counts);
    };
  });
  const dispatches = () => tab.page.evaluate(() => window.dispatches);

  const gpu = await tab.embed({ ...TINY, device: "webgpu" }, ["a cat cat"]);
  assertCounts(gpu.vectors[0], [OPEN, A, CAT, CAT, CLOSE]);
  const onGpu = await dispatches();
  assert.ok(onGpu > 0);
  assert.deepEqual(await tab.embed(TINY, ["a cat cat"]), gpu);
  assert.equal(await dispatches(), onGpu);
  assert.deepEqual(await tab.outside(), []);
});

test("outside a page it can be imported, and loading is unsupported", async () => {
  await assert.rejects(loadOrtEmbedder(MINILM), { name: "MemoryError", code: "unsupported", message: /in a page/ });
});
