// Calling the Worker's own routes as any HTTP client would, and one sample call for each of them.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import { signToken } from "purrsist/token";
import { PREFIX, ROUTES } from "../../pkg/dist/remote/routes.js";
import { SECRET, startWorker } from "./workerd.js";

export { PREFIX, ROUTES };

export const tokenFor = (user, options) => signToken({ secret: SECRET, user, ...options });

/** Posts a value as JSON, or text, bytes or a stream as they are. Resolves to `{ status, headers, text, json }`. */
export async function post(worker, path, credential, body = {}, headers = {}) {
  const raw = typeof body === "string" || body instanceof Uint8Array || body instanceof ReadableStream;
  const response = await fetch(`${worker.url}${PREFIX}/${path}`, {
    method: "POST",
    headers: { ...(credential && { authorization: `Bearer ${credential}` }), ...headers },
    body: raw ? body : JSON.stringify(body),
    duplex: "half",
  });
  const text = await response.text();
  return { status: response.status, headers: response.headers, text, json: JSON.parse(text) };
}

export function assertFailure({ status, json, text }, expectedStatus, code, naming = /\w+ \w+/) {
  assert.deepEqual([status, json?.error?.code], [expectedStatus, code], text);
  assert.match(json.error.message, naming);
}

/** Starts a Worker for the tests of one file. The fields are set by the time a test runs. */
export function useWorker(options = () => ({})) {
  const worker = {};
  before(async () => void Object.assign(worker, await startWorker(await options())));
  after(() => worker.stop?.());
  return worker;
}

const at = "2026-03-04T10:00:00Z";
const place = { document: "diary", position: 0 };

const MOVED = "My sister Mei lives in Chengdu";

/** What a scripted LLM extracts from the seeded messages. */
export const DERIVED = {
  [MOVED]: {
    text: "Sister Mei lives in Chengdu",
    entities: [{ name: "Mei" }, { name: "Chengdu" }],
    triples: [{ subject: "Mei", relation: "lives in", object: "Chengdu" }],
  },
};

/** Gives a user the records that `SAMPLES` name. */
export async function seed(worker, token) {
  const messages = [
    { id: "said", content: "My passport is in the blue drawer", metadata: { room: "study" }, place },
    { id: "answered", role: "assistant", content: [{ type: "text", text: "The blue drawer, noted" }] },
    { content: MOVED },
  ];
  for (const [op, body] of [
    ["add", { messages, options: { conversation: "home", at } }],
    ["remember", { text: "Keeps the passport in a blue drawer", options: { id: "fact", at } }],
    ["addDocument", { document: "diary", sections: "The blue drawer sticks in winter." }],
    ["editBlock", { name: "user", edit: { append: "Tidies the blue drawer" } }],
    ["flush", {}],
  ]) {
    const { status, text } = await post(worker, op, token, body);
    assert.equal(status, 200, text);
  }
}

const exported = [{ purrsist: 1 }, { type: "end" }].map((line) => `${JSON.stringify(line)}\n`).join("");

/** A body for each route that succeeds for a seeded user, and aims at their records where it can. */
export const SAMPLES = {
  add: { messages: { id: "later", content: "And the spare key too" }, options: { conversation: "home", at } },
  addDocument: { document: "diary", sections: [{ position: 500, text: "Spring came." }] },
  focus: { place },
  remember: { text: "Has a spare key", options: { id: "another", at } },
  search: { query: "passport", options: { explain: true, allScopes: true, now: at } },
  context: { query: "passport", options: { explain: true, now: at } },
  profile: { options: { dismissed: true, now: at } },
  editProfile: { id: "fact", changes: { pinned: true } },
  why: { query: "passport", id: "said", options: { now: at } },
  nearest: { text: "passport" },
  get: { id: "said" },
  around: { id: "answered", options: { before: 1 } },
  list: { options: { kinds: ["message", "fact", "document"], allScopes: true } },
  conversations: {},
  entities: {},
  graph: { options: { depth: 2 } },
  update: { id: "said", changes: { text: "It has moved" } },
  retire: { id: "fact" },
  blocks: {},
  editBlock: { name: "user", edit: { replace: "Tidies", with: "Locks" }, options: { by: "model" } },
  blockHistory: { name: "user" },
  window: { conversation: "home", options: { tokens: 2000, recall: { now: at } } },
  consolidate: {},
  history: { id: "fact" },
  revert: { options: { since: 0 } },
  rewind: { id: "said" },
  delete: { id: "fact", options: { sources: true } },
  forget: { filter: { conversation: "home" } },
  clear: {},
  idle: {},
  flush: {},
  failed: {},
  refused: {},
  extractFacts: { options: { dryRun: true } },
  retry: {},
  rebuildFacts: {},
  export: {},
  import: { text: exported },
  doctor: { options: { repair: true } },
  importRecords: { records: [{ message: { id: "brought", content: "An old chat", at } }, { text: " " }] },
  storeExchange: {
    messages: [{ role: "user", content: "And my visa?" }],
    reply: { role: "assistant", content: "Beside it" },
    options: { conversation: "home", after: "earlier", history: [{ role: "assistant", content: "Noted" }] },
  },
  viewFile: { input: { path: "/memories" } },
  editFile: { command: "create", input: { path: "/memories/packing.md", file_text: "Passport" } },
  stats: {},
};

export function sampleOf(op) {
  assert.ok(SAMPLES[op], `Add a sample call of ${op} to tests/support/http-api.js.`);
  return SAMPLES[op];
}
