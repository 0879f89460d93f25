// What the tests of `purrsist/mem0` share: its `Memory`, and scripted endpoints in the form of Mem0's settings.
import { json } from "node:stream/consumers";
import { Memory } from "purrsist/mem0";
import { scriptedLlm } from "./llm.js";
import { listen } from "./server.js";

export const ALICE = { userId: "alice" };
export const texts = ({ results }) => results.map(({ memory }) => memory);
export const events = ({ results }) => results.map(({ memory, metadata }) => [metadata.event, memory]);

export function open(t, { purrsist, ...config } = {}) {
  const embedder = config.embedder ? undefined : false;
  const memory = new Memory({ ...config, purrsist: { storage: "memory", embedder, ...purrsist } });
  t.after(() => memory.close());
  return memory;
}

export async function endpoint(t, script, provider = "openai", more = {}) {
  const llm = await scriptedLlm(script);
  t.after(llm.close);
  const { baseUrl: baseURL, model, apiKey } = llm.settings;
  return { calls: llm.calls, llm: { provider, config: { baseURL, model, apiKey, ...more } } };
}

export function wordVector(text) {
  const vector = Array.from({ length: 64 }, () => 0.01);
  for (const word of text.toLowerCase().match(/\w+/g) ?? []) {
    vector[[...word].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 64, 0)]++;
  }
  return vector;
}

/** Embeddings for both libraries, and the answers to Mem0's own prompt. */
export async function mem0Endpoint(t, facts = {}) {
  const server = await listen(async (request, response) => {
    const { input, messages } = await json(request);
    const said = messages?.at(-1).content.split("## New Messages")[1];
    const memory = Object.entries(facts)
      .filter(([message]) => said?.includes(message))
      .map(([, text], id) => ({ id: String(id), text, attributed_to: "user" }));
    const body = messages
      ? { choices: [{ message: { role: "assistant", content: JSON.stringify({ memory }) } }] }
      : { data: [input].flat().map((text, index) => ({ index, embedding: wordVector(text) })) };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  t.after(server.close);
  return { ...server, setting: { provider: "openai", config: { baseURL: `${server.url}/v1`, apiKey: "test-key" } } };
}
