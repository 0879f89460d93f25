// The real MCP client against the Worker, and the AI SDK on the same memory.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { streamText, wrapLanguageModel } from "ai";
import { connectMemory } from "purrsist";
import { memoryMiddleware } from "purrsist/ai-sdk";
import { signToken } from "../../pkg/dist/cloudflare/http/token.js";
import { mcpClient } from "../clients/index.js";
import { scriptedChat } from "../support/providers.js";
import { startWorker } from "../support/workerd.js";

const worker = await startWorker();
const clients = [];
after(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await worker.stop();
});

const tokenOf = (user) => signToken({ secret: worker.secret, user });

async function connect(user, query = "", options = {}) {
  const client = await mcpClient(`${worker.url}/mcp${query}`, await tokenOf(user), options);
  clients.push(client);
  const call = async (name, input) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    assert.deepEqual(JSON.parse(content[0].text), structuredContent);
    return structuredContent;
  };
  return { client, call };
}

async function native(user, op, body) {
  const request = { method: "POST", headers: { authorization: `Bearer ${worker.secret}` }, body: JSON.stringify(body) };
  const response = await fetch(`${worker.url}/purrsist/v1/${op}?user=${user}`, request);
  assert.equal(response.status, 200);
  return response.json();
}

for (const [era, mode] of Object.entries({ legacy: "legacy", modern: { pin: "2026-07-28" } })) {
  test(`a client of the ${era} protocol remembers, recalls and retires, and erases nothing`, async () => {
    const { client, call } = await connect(era, "", { versionNegotiation: { mode } });
    assert.equal(client.getProtocolEra(), era);
    const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
    assert.equal(client.getServerVersion().version, version);
    assert.deepEqual(
      (await client.listTools()).tools.map(({ name, inputSchema }) => [name, inputSchema.required]),
      [
        ["remember", ["text"]],
        ["recall", ["query"]],
        ["retire", ["id"]],
        ["search_memory", []],
        ["read_message", ["id"]],
        ["read_blocks", []],
        ["edit_block", ["block", "action", "text"]],
      ],
    );

    const text = "The user rides a green bicycle";
    const { id } = await call("remember", { text });
    const recalled = await call("recall", { query: "bicycle" });
    assert.match(recalled.context, /green bicycle/);
    assert.deepEqual(recalled.facts, [{ id, text }]);

    await call("retire", { id });
    assert.deepEqual((await call("recall", { query: "bicycle" })).facts, []);
    const kept = await native(era, "get", { id });
    assert.deepEqual([kept.text, kept.ending], [text, "retired"]);
  });
}

test("a model recalls messages, and can retire neither a message nor a pinned fact", async () => {
  const { call } = await connect("pinned");
  const { ids } = await native("pinned", "add", { messages: "Prawns made me ill in Lisbon" });
  const { id } = await native("pinned", "remember", { text: "Allergic to prawns", options: { immutable: true } });
  await assert.rejects(call("retire", { id: ids[0] }), /No fact has that id/);
  await assert.rejects(call("retire", { id }), /is immutable/);
  const { context, facts } = await call("recall", { query: "prawns" });
  assert.match(context, /Lisbon/);
  assert.deepEqual(facts, [{ id, text: "Allergic to prawns" }]);
});

test("a scope sees the shared facts but retires only its own, and others do not see them", async () => {
  const [real, pirate] = [await connect("player"), await connect("player", "?scope=pirate")];
  const home = await real.call("remember", { text: "The user lives in Leeds" });
  const ship = await pirate.call("remember", { text: "The user lives at sea" });
  const seen = async ({ call }) => (await call("recall", { query: "lives" })).facts.map(({ id }) => id).toSorted();
  assert.deepEqual([await seen(real), await seen(pirate)], [[home.id], [home.id, ship.id].toSorted()]);
  await assert.rejects(pirate.call("retire", { id: home.id }), /shared beyond this scope/);
  await assert.rejects(real.call("retire", { id: ship.id }), /No fact has that id/);
  await pirate.call("retire", { id: ship.id });
  assert.deepEqual(await seen(pirate), [home.id]);
});

test("one user's token cannot read, change or detect another's facts", async () => {
  const [alice, bob] = [await connect("alice"), await connect("bob")];
  const before = await alice.call("recall", { query: "safe code" });
  const { id } = await bob.call("remember", { text: "The safe code is 4711" });
  const { facts, confidence, context } = await alice.call("recall", { query: "safe code" });
  assert.deepEqual([facts, confidence, context.includes("4711")], [[], before.confidence, false]);
  const refusal = (input) => alice.call("retire", { id: input.id }).then(assert.fail, ({ message }) => message);
  assert.equal(await refusal({ id }), await refusal({ id: "never made" }));
  await assert.rejects(alice.call("remember", { text: "planted", user: "bob" }), /not an input/);
  await assert.rejects(connect("alice", "?user=bob"), /another user/);
  assert.deepEqual(
    (await native("bob", "list", {})).items.map((item) => item.id),
    [id],
  );
});

test("the middleware and an MCP client share one remote memory", async (t) => {
  const [{ call }, chat] = [await connect("shared"), await scriptedChat()];
  t.after(chat.close);
  await call("edit_block", { block: "user", action: "append", text: "Paddles on Sundays" });
  await call("remember", { text: "The kayak is orange" });
  const memory = await connectMemory({ url: worker.url, token: await tokenOf("shared") });
  const model = wrapLanguageModel({
    model: createOpenAICompatible({ name: "scripted", baseURL: chat.baseURL })("m"),
    middleware: memoryMiddleware(memory, { conversation: "c", timeoutMs: Infinity }),
  });
  chat.replies.push("In the shed.");
  await streamText({ model, prompt: "Where is my kayak?" }).text;
  assert.match(chat.requests[0].messages.at(-1).content, /Paddles on Sundays[^]*kayak is orange/);
  const { hits } = await call("search_memory", { query: "shed" });
  const { text, before } = await call("read_message", { id: hits[0].id });
  assert.deepEqual([before[0].text, text], ["Where is my kayak?", "In the shed."]);
  await assert.rejects(call("edit_block", { block: "user", action: "append", text: "x".repeat(1375) }), /block_full/);
});

test("bad input comes back as an error that the model can act on", async () => {
  const { call } = await connect("clumsy");
  await assert.rejects(call("remember", {}), /text is missing/);
  await assert.rejects(call("remember", { text: " " }), /not empty/);
  await assert.rejects(call("recall", { query: "x", tokens: 1.5 }), /from 100 to 16000/);
  await assert.rejects(call("forget", { id: "x" }), /not found/);
});

test("a request with no token, from another origin, in a batch or with a misspelt query is refused", async () => {
  const message = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  const token = await tokenOf("alice");
  const status = async ({ query = "", body = message, ...headers }) => {
    const accept = "application/json, text/event-stream";
    const response = await fetch(`${worker.url}/mcp${query}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", accept, ...headers },
      body: JSON.stringify(body),
    });
    await response.text();
    return response.status;
  };
  const changes = [
    {},
    { authorization: "" },
    { origin: "https://other.example" },
    { body: [message] },
    { query: "?scop=a" },
  ];
  assert.deepEqual(await Promise.all(changes.map(status)), [200, 401, 403, 400, 400]);
});

test("a lasting credential opens one user's MCP and nothing else, until it is revoked", async (t) => {
  let server = await startWorker();
  t.after(() => server.stop());
  const post = (path, credential, body) =>
    fetch(server.url + path, {
      method: "POST",
      headers: {
        authorization: `Bearer ${credential}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify(body),
    });
  const admin = async (route, body) => (await post(`/purrsist/v1/${route}`, server.secret, body)).json();
  const listTools = async ({ token }, query = "") =>
    (await post(`/mcp${query}`, token, { jsonrpc: "2.0", id: 1, method: "tools/list" })).status;
  const [laptop, desk] = [
    await admin("createCredential", { user: "ada", name: "laptop" }),
    await admin("createCredential", { user: "ada", name: "desk" }),
  ];

  await server.stop();
  server = await startWorker({ folder: server.folder });
  const client = await mcpClient(`${server.url}/mcp`, laptop.token);
  await client.callTool({ name: "remember", arguments: { text: "The user keeps bees" } });
  await client.close();
  assert.equal((await admin("stats?user=ada", {})).facts, 1);
  assert.equal(await listTools(laptop, "?user=bea"), 403);
  assert.equal(await listTools({ token: laptop.token.slice(0, -4) }), 401);
  for (const route of ["export", "clear", "createCredential"]) {
    assert.equal((await post(`/purrsist/v1/${route}`, laptop.token, {})).status, 403);
    assert.equal((await post(`/purrsist/v1/${route}`, laptop.token.replace("purrsist_mcp_", ""), {})).status, 401);
  }
  assert.equal(
    (await post("/purrsist/v1/createCredential", await tokenOf("ada"), { user: "ada", name: "x" })).status,
    403,
  );

  const phone = await admin("createCredential", { user: "cy", name: "phone", for: "sync" });
  const reach = async (route, token) => (await post(`/purrsist/v1/${route}`, token, {})).status;
  // 400 is the relay's own answer to an empty request.
  assert.deepEqual([await reach("sync", phone.token), await reach("sync", laptop.token)], [400, 403]);
  assert.deepEqual([await reach("export", phone.token), await listTools(phone)], [403, 403]);
  assert.equal(await listTools({ token: phone.token.replace("_sync_", "_mcp_") }), 401);
  assert.match((await admin("createCredential", { user: "cy", name: "x", for: "all" })).error.message, /for must be/);

  assert.equal((await admin("revokeCredential", { user: "bea", id: laptop.id })).error.code, "not_found");
  assert.equal(await admin("revokeCredential", { user: "ada", id: laptop.id }), null);
  assert.deepEqual([await listTools(laptop), await listTools(desk)], [401, 200]);
  assert.deepEqual(await admin("listCredentials", { user: "ada" }), [
    { id: desk.id, name: "desk", for: "mcp", createdAt: desk.createdAt },
  ]);
  await admin("deleteUser", { user: "ada" });
  assert.equal(await listTools(desk), 401);
});
