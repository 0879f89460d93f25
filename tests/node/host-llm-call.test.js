import assert from "node:assert/strict";
import { test } from "node:test";
import { callLlm } from "../../pkg/dist/jobs/llm-call.js";
import { listen } from "../support/server.js";

const KEY = "sk-a-secret-key";

async function post(t, handle, llm = { apiKey: KEY }, timeoutMs = 60_000) {
  const server = await listen(handle);
  t.after(server.close);
  const call = { type: "http", url: server.url, headers: {}, keyHeader: "x-key", keyPrefix: "Bearer ", body: "{}" };
  return { ...(await callLlm({ ...call, timeoutMs }, llm, new AbortController().signal)), paths: server.paths };
}

test("the key is sent, and blanked out of a reply that repeats it", async (t) => {
  const echo = (request, response) => response.writeHead(429, { "retry-after": "7" }).end(request.headers["x-key"]);
  const { status, retryAfter, body } = await post(t, echo, { apiKey: async () => `${KEY}\n` });
  assert.deepEqual([status, retryAfter, body], [429, "7", "Bearer [key]"]);
});

test("a key that cannot be had, or cannot be a header, sends nothing and is not quoted", async (t) => {
  for (const apiKey of [() => Promise.reject(new Error("signed out")), `${KEY}\nmore`, () => 7]) {
    const { kind, message, paths } = await post(t, (_, response) => response.end(), { apiKey });
    assert.deepEqual([kind, paths, message.includes(KEY)], ["key", [], false]);
  }
});

test("a redirect is not followed", async (t) => {
  const { kind, paths } = await post(t, (_, response) => response.writeHead(307, { location: "/other" }).end());
  assert.deepEqual([kind, paths], ["network", ["/"]]);
});

test("a reply that stalls halfway times out, and an oversized one is given up", async (t) => {
  assert.equal((await post(t, (_, response) => response.write("{"), undefined, 100)).kind, "timeout");
  assert.match((await post(t, (_, response) => response.end(" ".repeat(5 << 20)))).message, /longer than/);
});
