// Who may call the Worker, and how much.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SignJWT, UnsecuredJWT } from "jose";
import { signToken } from "purrsist/token";
import { assertFailure, post, PREFIX, tokenFor, useWorker } from "../support/http-api.js";
import { refused } from "../support/memory.js";
import { onWorkerd, startWorker } from "../support/workerd.js";

const ORIGIN = "https://app.example.com";
const RATE = 30;
const BODY = 50_000;
const worker = useWorker(() => ({
  vars: {
    PURRSIST_ALLOWED_ORIGINS: `http://localhost:5173, ${ORIGIN}/`,
    PURRSIST_REQUESTS_PER_MINUTE: `${RATE}`,
    PURRSIST_MAX_BODY_BYTES: `${BODY}`,
  },
}));

async function another(t, vars) {
  const started = await startWorker({ vars });
  t.after(() => started.stop());
  return started;
}

const stored = async (path, credential) => (await post(worker, path, credential)).json.items.map(({ text }) => text);

test("with no secret every request is refused, and told how to set one", onWorkerd, async (t) => {
  const closed = await another(t, { PURRSIST_SECRET: undefined });
  for (const credential of [undefined, "undefined", await tokenFor("alice")]) {
    assertFailure(
      await post(closed, "stats", credential),
      503,
      "not_configured",
      /wrangler secret put PURRSIST_SECRET/,
    );
  }
  for (const method of ["GET", "POST", "OPTIONS"]) {
    for (const path of ["/", `${PREFIX}/openapi.json`, `${PREFIX}/llm/chat/completions`, "/v1/memories/", "/mcp"]) {
      const response = await fetch(closed.url + path, { method });
      assert.equal(response.status, 503, `${method} ${path}`);
      assert.match(await response.text(), /PURRSIST_SECRET is not set/);
    }
  }
});

test("a weak secret or a wrong setting closes the Worker, and is named", onWorkerd, async (t) => {
  for (const vars of [{ PURRSIST_SECRET: "changeme" }, { PURRSIST_ALLOWED_ORIGINS: "*" }]) {
    const closed = await another(t, vars);
    const reply = await post(closed, "stats?user=a", vars.PURRSIST_SECRET ?? closed.secret);
    assertFailure(reply, 503, "not_configured", new RegExp(Object.keys(vars)[0]));
  }
});

test("by default no other origin may call, and the relay is off", async (t) => {
  const plain = await another(t, {});
  const token = await tokenFor("alice");
  assertFailure(await post(plain, "stats", token, {}, { origin: ORIGIN }), 403, "forbidden", /ALLOWED_ORIGINS/);
  assert.equal((await post(plain, "stats", token, {}, { origin: plain.url })).status, 200);
  assertFailure(await post(plain, "llm/chat/completions", token), 404, "not_configured", /PURRSIST_RELAY_MODEL/);
});

test("the secret acts for the user that it names, as Bearer or as Token", async () => {
  await post(worker, "add?user=bob", worker.secret, { messages: "Bob was here" });
  const asToken = await post(worker, "list?user=bob", undefined, {}, { authorization: `Token ${worker.secret}` });
  assert.equal(asToken.json.items[0].text, "Bob was here");
  assert.equal(asToken.headers.get("cache-control"), "no-store");

  const { token } = (await post(worker, "signToken", worker.secret, { user: "bob" })).json;
  assert.deepEqual(await stored("list", token), ["Bob was here"]);
  for (const query of ["", "?user=", "?user=bob&user=eve", "?user=%ff"]) {
    assertFailure(await post(worker, `list${query}`, worker.secret), 400, "invalid_argument");
  }
  await post(worker, "deleteUser", worker.secret, { user: "bob" });
  assert.deepEqual(await stored("list", token), []);
});

test("a credential that is missing, wrong, expired or too lasting is refused", async () => {
  const now = Math.floor(Date.now() / 1000);
  const claims = { sub: "alice", aud: "purrsist", exp: now + 600 };
  const sign = (changes, { alg = "HS256", secret = worker.secret } = {}) =>
    new SignJWT({ ...claims, ...changes }).setProtectedHeader({ alg }).sign(Buffer.from(secret));
  const good = await sign();
  assert.equal((await post(worker, "stats", good)).status, 200);

  const [header, , signature] = good.split(".");
  const edited = [header, Buffer.from(JSON.stringify({ ...claims, sub: "bob" })).toString("base64url"), signature];
  for (const [credential, naming] of [
    [undefined, /Authorization/],
    [worker.secret.slice(0, -1), /neither/],
    [`${worker.secret}0`, /neither/],
    [edited.join("."), /neither/],
    [new UnsecuredJWT(claims).encode(), /neither/],
    [await sign({}, { alg: "HS512" }), /neither/],
    [await sign({}, { secret: `not ${worker.secret}` }), /neither/],
    [await sign({ exp: now - 1 }), /expired/],
    [await sign({ exp: undefined }), /"exp"/],
    [await sign({ exp: now * 1000 }), /longer than a day/],
    [await sign({ aud: "another service" }), /"aud"/],
    [await sign({ sub: 7 }), /"sub"/],
    [await sign({ sub: "" }), /"sub"/],
  ]) {
    const reply = await post(worker, "stats?user=alice", credential);
    assertFailure(reply, 401, "unauthorized", naming);
    assert.equal(reply.headers.get("www-authenticate"), "Bearer");
  }
});

test("signToken refuses a weak secret, a long life and a misspelt option", async () => {
  await refused(signToken({ secret: "ab".repeat(20), user: "a" }), "invalid_argument", /repetitive/);
  await refused(signToken({ user: "a" }), "invalid_argument", /missing/);
  await refused(tokenFor("a", { expiresIn: 86_401 }), "invalid_argument", /expiresIn/);
  await refused(tokenFor("a", { expires: 5 }), "invalid_argument", /"expires"/);
  await refused(tokenFor("\ud800"), "invalid_argument", /user/);
});

test("names that differ only in script, case, dots, slashes or escapes stay apart", async () => {
  const names = ["a", "A", "a ", "a/", "a/b", "a%2Fb", "a/../b", "b", ".", "..", "a+b", "a b", "a&user=b", "a\0"];
  names.push(
    "李明",
    "é",
    "e\u0301",
    "مريم",
    "🐈",
    "__proto__",
    "users",
    `${"猫".repeat(1023)}1`,
    `${"猫".repeat(1023)}2`,
  );
  for (const [i, name] of names.entries()) await post(worker, "add", await tokenFor(name), { messages: `note ${i}` });
  for (const [i, name] of names.entries()) {
    assert.deepEqual(await stored(`list?user=${encodeURIComponent(name)}`, worker.secret), [`note ${i}`], name);
  }
});

test("an allowed origin can read results and failures, and any other changes nothing", async () => {
  const token = await tokenFor("paged");
  const preflight = await fetch(`${worker.url}${PREFIX}/add`, {
    method: "OPTIONS",
    headers: {
      origin: ORIGIN,
      "access-control-request-method": "POST",
      "access-control-request-headers": "authorization",
    },
  });
  assert.equal(preflight.status, 204);
  assert.equal(preflight.headers.get("access-control-allow-headers"), "authorization");
  for (const credential of [token, "wrong"]) {
    const { headers } = await post(worker, "stats", credential, {}, { origin: ORIGIN });
    assert.equal(headers.get("access-control-allow-origin"), ORIGIN);
    assert.match(headers.get("access-control-expose-headers"), /retry-after/);
  }
  for (const origin of ["null", `${ORIGIN}.example.org`, "http://app.example.com", `${ORIGIN}:8443`]) {
    const reply = await post(worker, "add", token, { messages: "From elsewhere" }, { origin });
    assertFailure(reply, 403, "forbidden");
    assert.equal(reply.headers.get("access-control-allow-origin"), null);
  }
  assert.deepEqual(await stored("list", token), []);
});

test("a body or a batch is taken up to its limit and refused past it, chunked or not", async () => {
  const token = await tokenFor("wordy");
  const ofSize = (bytes) => JSON.stringify({ messages: "Fits" }).padEnd(bytes);
  const chunked = (text) => new Blob([text]).stream();
  for (const send of [String, chunked]) {
    assert.equal((await post(worker, "add", token, send(ofSize(BODY)))).status, 200);
    assertFailure(await post(worker, "add", token, send(ofSize(BODY + 1))), 413, "limit_exceeded", /50000 bytes/);
  }
  const batch = (length) => ({ messages: Array.from({ length }, () => ({ content: "Hi" })) });
  assert.equal((await post(worker, "add", token, batch(1000))).status, 200);
  assertFailure(await post(worker, "add", token, batch(1001)), 413, "limit_exceeded", /1000/);
  assert.equal((await post(worker, "stats", token)).json.messages, 1002);
});

test("a caller who is still sending gets the refusal, and not a broken connection", async () => {
  const large = " ".repeat(8 * 2 ** 20);
  for (const body of [() => large, () => new Blob([large]).stream()]) {
    assertFailure(await post(worker, "add", await tokenFor("wordy"), body()), 413, "limit_exceeded");
    assertFailure(await post(worker, "add", "stale", body()), 401, "unauthorized");
  }
});

test("a body that is not a JSON object in UTF-8 is refused", async () => {
  const token = await tokenFor("garbled");
  const deep = `{"query":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
  const bodies = ["{", "null", "[]", "7", Uint8Array.of(0x7b, 0xff, 0x7d), '{"query":"a","options":{"limit":1e999}}'];
  for (const body of [...bodies, deep, '{"query":"a","__proto__":{}}']) {
    assertFailure(await post(worker, "search", token, body), 400, "invalid_argument");
  }
  assert.equal((await post(worker, "stats", token, "")).status, 200);
});

test("a user's rate holds under concurrent requests, survives their deletion, and slows nobody else", async () => {
  const token = await tokenFor("hasty");
  const replies = await Promise.all(Array.from({ length: RATE + 10 }, () => post(worker, "stats", token)));
  const limited = replies.filter(({ status }) => status !== 200);
  assert.equal(limited.length, 10);
  for (const reply of limited) {
    assertFailure(reply, 429, "rate_limited", /30 requests a minute/);
    assert.match(reply.headers.get("retry-after"), /^([1-9]|[1-5]\d|60)$/);
  }
  await post(worker, "deleteUser", worker.secret, { user: "hasty" });
  assertFailure(await post(worker, "stats", await tokenFor("hasty")), 429, "rate_limited");
  assert.equal((await post(worker, "stats", await tokenFor("calm"))).status, 200);
});

test("a wrong variable of the memory is the Worker's fault, and is named", onWorkerd, async (t) => {
  const llm = { PURRSIST_LLM_MODEL: "any", PURRSIST_LLM_BASE_URL: "http://127.0.0.1:1/v1" };
  const embedder = {
    PURRSIST_EMBEDDER: "openai",
    PURRSIST_EMBEDDER_MODEL: "any",
    PURRSIST_EMBEDDER_DIMENSIONS: 2,
    PURRSIST_EMBEDDER_BASE_URL: "http://127.0.0.1:1/v1",
  };
  for (const [name, value, beside] of [
    ["PURRSIST_TIME_ZONE", "Mars/Olympus"],
    ["PURRSIST_LLM_PROVIDER", "gemini", llm],
    ["PURRSIST_LLM_BASE_URL", "localhost:11434", llm],
    ["PURRSIST_LLM_API_KEY", "two\nlines", llm],
    ["PURRSIST_LLM_OPTIONS", '{ "maxCalsPerDay": 5 }', llm],
    ["PURRSIST_LLM_OPTIONS", '{ "timeoutMs": 0 }', llm],
    ["PURRSIST_LLM_OPTIONS", '{ "fetch": true }', llm],
    ["PURRSIST_EMBEDDER_API_KEY", "two\nlines", embedder],
    ["PURRSIST_EMBEDDER_DIMENSIONS", 100_000, embedder],
  ]) {
    await t.test(`${name}=${JSON.stringify(value)}`, async (own) => {
      const wrong = await startWorker({ vars: { ...beside, [name]: value } });
      own.after(wrong.stop);
      for (const [op, body] of [["add", { messages: "Hello" }], ["flush"]]) {
        assertFailure(await post(wrong, op, await tokenFor("ann"), body), 503, "not_configured", new RegExp(name));
      }
    });
  }
});
