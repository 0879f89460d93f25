import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { readSettings } from "../../pkg/dist/cloudflare/object/settings.js";
import { loadModel } from "../../pkg/dist/model/node.js";
import { fastestTwin } from "../../pkg/dist/model/twins.js";
import { loadEngine } from "../../pkg/dist/node/engine-wasm.js";
import { until } from "../support/facts.js";
import { found, open, realModel, refused } from "../support/memory.js";
import { listen } from "../support/server.js";
import { startApp } from "./app/start.js";

// A Worker runs the encoder with relaxed SIMD, as Chromium and Node 22 do. Node 20 keeps that behind a flag.
if (fastestTwin() !== "relaxed") setFlagsFromString("--experimental-wasm-relaxed-simd");

const SAID = ["I adopted a puppy last spring", "The invoice is due on Friday", "My sister plays the cello"];
const messages = SAID.map((content, n) => ({ id: `m${n}`, content, at: "2025-03-01" }));

test("the built-in model in a Worker", async (t) => {
  const { act, memory } = await startApp(t, { model: true });

  await t.test("its vectors are Node's, bit for bit", async () => {
    const model = await loadModel(realModel);
    for (const text of [...SAID, "我搬到了成都", "long ".repeat(400)]) {
      assert.deepEqual(await act("embed", text), Array.from(model.embed([text])[0]));
    }
  });

  await t.test("the alarm embeds, and a search by meaning then gives what it gives in Node", async () => {
    const [local, ann] = [await open(t, { timeZone: "UTC" }), memory("ann")];
    for (const each of [local, ann]) await each.add(messages);
    await until(async () => (await ann.stats()).vectors === SAID.length);
    const ranked = async (each) => {
      await each.idle();
      const { results } = await each.search("Do I have a dog?", { now: "2025-06-01" });
      return results.map(({ text, score }) => [text, score]);
    };
    assert.equal((await ranked(ann))[0][0], SAID[0]);
    assert.deepEqual(await ranked(ann), await ranked(local));
  });
});

test("without the model's assets keywords work, and idle says what is missing", async (t) => {
  const ann = (await startApp(t, { vars: { PURRSIST_EMBEDDER: "minilm" } })).memory("ann");
  await ann.add(messages);
  await refused(ann.idle(), "model_unavailable", /purrsist-model/);
  assert.deepEqual(await found(ann, "cello", { limit: 1 }), [SAID[2]]);
});

test("an OpenAI-compatible endpoint makes the vectors, once it is up", async (t) => {
  const model = await loadModel(realModel);
  let up = false;
  const seen = new Set();
  const endpoint = await listen(async (request, response) => {
    const body = await json(request);
    seen.add(`${request.url} ${request.headers.authorization} ${body.model}`);
    if (!up) return response.writeHead(503).end();
    const data = model.embed(body.input).map((vector, index) => ({ index, embedding: Array.from(vector) }));
    response.end(JSON.stringify({ data: data.toReversed() }));
  });
  t.after(endpoint.close);
  const vars = {
    PURRSIST_EMBEDDER: "openai",
    PURRSIST_EMBEDDER_BASE_URL: `${endpoint.url}/v1`,
    PURRSIST_EMBEDDER_API_KEY: "key",
    PURRSIST_EMBEDDER_MODEL: "small",
    PURRSIST_EMBEDDER_DIMENSIONS: model.dimensions,
  };
  const ann = (await startApp(t, { vars })).memory("ann");
  await ann.add(messages);
  await refused(ann.idle(), "embedder_failed", /503/);
  up = true;
  await ann.idle();
  assert.deepEqual(await found(ann, "Do I have a dog?", { limit: 1 }), [SAID[0]]);
  assert.deepEqual([...seen], ["/v1/embeddings Bearer key small"]);
});

// Workers AI runs only at Cloudflare, so this checks the call and no more.
test("the Workers AI binding is asked for the chosen model's vectors", async () => {
  await loadEngine();
  const AI = { run: async (model, { text }) => ({ data: text.map((each) => [model.length, each.length]) }) };
  const vars = { PURRSIST_EMBEDDER: "workers-ai", PURRSIST_EMBEDDER_MODEL: "@cf/a", PURRSIST_EMBEDDER_DIMENSIONS: 2 };
  assert.deepEqual(await readSettings({ ...vars, AI }).parts.embedder.embed(["cat"]), [[5, 3]]);
  assert.throws(() => readSettings(vars), /bind Workers AI/);
});
