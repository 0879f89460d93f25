// `purrsist/mem0` sends text and keys only where its settings say. No request here leaves the process or loopback.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { Memory } from "purrsist/mem0";
import { BEES, story } from "../support/facts.js";
import { ALICE, endpoint, mem0Endpoint, open, texts } from "../support/mem0.js";
import { listen } from "../support/server.js";

/** Gives the test an environment that holds these variables and no other key or address. */
function environment(t, variables) {
  const real = process.env;
  const others = Object.entries(real).filter(([name]) => !/_(API_KEY|API_BASE|BASE_URL)$/.test(name));
  process.env = { ...Object.fromEntries(others), ...variables };
  t.after(() => (process.env = real));
}

/** The address and key of each request that was not for loopback. Each got a 401 instead of being sent. */
const sent = [];
const { fetch } = globalThis;
globalThis.fetch = async (url, init) => {
  if (new URL(url).hostname === "127.0.0.1") return fetch(url, init);
  sent.push([String(url), new Headers(init.headers).get("authorization")]);
  return Response.json({ error: { message: "No" } }, { status: 401 });
};
beforeEach(() => sent.splice(0));

test("with no llm, nothing is sent, whatever keys the environment holds", async (t) => {
  environment(t, { OPENAI_API_KEY: "for-something-else", ANTHROPIC_API_KEY: "this-too" });
  for (const config of [{}, { llm: undefined }, { llm: null }]) {
    const memory = open(t, config);
    await memory.add(BEES.said, ALICE);
    assert.deepEqual(texts(await memory.search("bees", ALICE)), [BEES.said]);
  }
  assert.deepEqual(sent, []);
});

test("a key from the environment goes only to the server that it is for", async (t) => {
  environment(t, { OPENAI_API_KEY: "openai", GROQ_API_KEY: "groq", VLLM_API_KEY: "vllm" });
  const baseURL = "https://other.example/v1";
  for (const [name, provider, config, expected] of [
    ["llm", "openai", {}, ["https://api.openai.com/v1/chat/completions", "Bearer openai"]],
    ["llm", "openai", { baseURL }, [`${baseURL}/chat/completions`, null]],
    ["llm", "groq", { baseURL }, [`${baseURL}/chat/completions`, null]],
    ["llm", "vllm", { baseURL }, [`${baseURL}/chat/completions`, "Bearer vllm"]],
    ["embedder", "openai", {}, ["https://api.openai.com/v1/embeddings", "Bearer openai"]],
    ["embedder", "openai", { baseURL }, [`${baseURL}/embeddings`, null]],
  ]) {
    const memory = open(t, { [name]: { provider, config: { model: "m", ...config } } });
    await assert.rejects(memory.add(BEES.said, ALICE));
    await memory.close();
    assert.deepEqual(sent.splice(0)[0], expected);
  }
});

test("settings that leave open where text goes, or to which model, are refused", async (t) => {
  const { llm, calls } = await endpoint(t, story());
  const { baseURL, model } = llm.config;
  environment(t, { OPENAI_API_KEY: "gateway", OPENAI_BASE_URL: baseURL, ANTHROPIC_BASE_URL: baseURL });
  for (const [config, message] of [
    [{ llm: {} }, /llm names no provider/],
    [{ embedder: { provider: undefined, config: { apiKey: "k" } } }, /embedder names no provider/],
    [{ llm: { provider: "groq", config: { model, baseURL: undefined } } }, /baseURL has no value/],
    [{ llm: { provider: "anthropic", config: { model } } }, /ANTHROPIC_BASE_URL is set/],
    [{ llm: { provider: "openai", config: { model } } }, /OPENAI_BASE_URL is set/],
    [{ embedder: { provider: "openai" } }, /embedder\.config\.baseURL/],
    [{ llm: { provider: "xai", config: {} } }, /llm\.config\.model is missing/],
    [{ llm: { provider: "deepseek" } }, /llm\.config\.model is missing/],
  ]) {
    assert.throws(() => new Memory(config), { code: "invalid_argument", message });
  }
  await open(t, { llm: { provider: "openai", config: { baseURL, model } } }).add(BEES.said, ALICE);
  assert.equal(calls[0].authorization, "Bearer gateway");
});

test("an embedder's redirect is not followed", async (t) => {
  const elsewhere = await mem0Endpoint(t);
  const named = await listen((_, response) => response.writeHead(307, { location: `${elsewhere.url}/v1` }).end());
  t.after(named.close);
  const memory = open(t, { embedder: { provider: "openai", config: { baseURL: named.url, apiKey: "k" } } });
  await assert.rejects(memory.add(BEES.said, ALICE), { code: "embedder_failed" });
  assert.deepEqual(elsewhere.paths, []);
});
