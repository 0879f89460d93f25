// Mem0's routes over plain HTTP: options, filters, refusals, and what one user's token can reach.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { signToken } from "../../pkg/dist/cloudflare/http/token.js";
import { parseId, publicId } from "../../pkg/dist/mem0/ids.js";
import { javaScriptMem0 } from "../clients/index.js";
import { scriptedLlm } from "../support/llm.js";
import { startWorker } from "../support/workerd.js";

const llm = await scriptedLlm({
  extract: ({ text }) =>
    text.includes("Chengdu")
      ? ["The user lives in Chengdu"]
      : (text.match(/keep \w+/g) ?? []).map((said) => `User does ${said}`),
});
const worker = await startWorker({
  vars: { PURRSIST_LLM_MODEL: "scripted", PURRSIST_LLM_BASE_URL: llm.settings.baseUrl },
});
after(() => Promise.all([worker.stop(), llm.close()]));

const as = (key) => async (method, path, body) => {
  const headers = key ? { authorization: `Token ${key}` } : {};
  const response = await fetch(worker.url + path, { method, headers, ...(body && { body: JSON.stringify(body) }) });
  return { status: response.status, body: await response.json() };
};
const admin = as(worker.secret);
const tokenOf = (user) => signToken({ secret: worker.secret, user });

async function ok(...request) {
  const { status, body } = await admin(...request);
  assert.equal(status, 200, JSON.stringify(body));
  return body;
}
const add = async (user_id, messages, options) =>
  (await ok("POST", "/v3/memories/add/", { user_id, messages, ...options })).results;
const list = async (filters, options) =>
  (await ok("POST", "/v3/memories/", { filters, ...options })).results.map(({ memory }) => memory);
const native = (user, op, body) => ok("POST", `/purrsist/v1/${op}?user=${user}`, body);

test("no field that could narrow an erasure is dropped", async () => {
  await add("narrowed", "stays");
  for (const [path, body] of [
    ["/v1/memories/?user_id=narrowed&source=slack"],
    ["/v1/memories/", { user_id: "narrowed", source: "slack" }],
    ["/v1/memories/?user_id=narrowed&app_id=false"],
    ["/v2/entities/user/narrowed/?source=slack"],
  ]) {
    const refusal = await admin("DELETE", path, body);
    assert.deepEqual([refusal.status, refusal.body.code], [501, "unsupported"], path);
  }
  assert.deepEqual(await list({ user_id: "narrowed" }), ["stays"]);
});

test("filters and options choose the memories that they name", async () => {
  const user_id = "filtered";
  const [a] = await add(user_id, "tea a", { metadata: { stars: 5, tag: "Green" }, timestamp: "2024-01-10T12:00:00Z" });
  await add(user_id, "tea b", { agent_id: "chef", metadata: { stars: 2 }, timestamp: "2024-02-10T12:00:00Z" });
  await add(user_id, "tea c", { agent_id: "coach", run_id: "r1", timestamp: "2024-03-10T12:00:00Z" });
  await native(user_id, "remember", { text: "tea d", options: { category: "food" } });
  const cases = [
    ["abcd", { user_id }],
    ["abcd", { user_id: { in: [user_id] } }],
    ["b", { user_id, agent_id: "chef" }],
    ["bc", { AND: [{ user_id }, { agent_id: "*" }] }],
    ["c", { user_id, run_id: { in: ["r1", "r2"] } }],
    ["ac", { user_id, OR: [{ run_id: "r1" }, { metadata: { stars: { gte: 4 } } }] }],
    ["abcd", { OR: [{ user_id }, { user_id, agent_id: "chef" }] }],
    ["acd", { user_id, NOT: [{ agent_id: "chef" }] }],
    ["ab", { user_id, metadata: { stars: "*" } }],
    ["a", { user_id, metadata: { tag: { icontains: "green" } } }],
    ["b", { user_id, created_at: { gte: "2024-02-01", lt: 1_709_251_200 } }],
    ["a", { user_id, memory_ids: [a.id] }],
    ["d", { user_id, categories: { contains: "food" } }],
    ["d", { user_id }, { categories: ["food"] }],
    ["b", { user_id }, { metadata: { stars: 2 } }],
    ["bc", { user_id }, { start_date: "2024-02-10", end_date: "2024-03-10" }],
  ];
  const letters = (texts) =>
    texts
      .map((text) => text.at(-1))
      .toSorted()
      .join("");
  for (const [expected, filters, options] of cases) {
    const { results } = await ok("POST", "/v3/memories/search/", { query: "tea", filters, threshold: 0, ...options });
    const found = [letters(await list(filters, options)), letters(results.map(({ memory }) => memory))];
    assert.deepEqual(found, [expected, expected], JSON.stringify([filters, options]));
  }
  const search = (options) => ok("POST", "/v2/memories/search/", { query: "tea", user_id, ...options });
  assert.deepEqual(await search({ threshold: 1 }), []);
  assert.deepEqual(await search({ fields: ["memory"], metadata: { stars: 5 } }), [{ id: a.id, memory: "tea a" }]);
});

test("agent_id is a scope, run_id a conversation, and a bare part is content", async () => {
  const content = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
  await add("mapped", [{ role: "user", content }], { agent_id: "coach", run_id: "r1" });
  const [item] = (await native("mapped", "list", { options: { allScopes: true } })).items;
  assert.deepEqual([item.scope, item.conversation, item.content], ["coach", "r1", [content]]);
});

test("facts are memories too, unless infer is false", async () => {
  await add("mover", "I moved to Chengdu");
  await add("quiet", "I moved to Chengdu", { infer: false });
  for (const user of ["mover", "quiet"]) await native(user, "flush");
  assert.deepEqual(await list({ user_id: "quiet" }), ["I moved to Chengdu"]);
  const { results } = await ok("POST", "/v3/memories/", { user_id: "mover" });
  const fact = results.find(({ memory_type }) => memory_type === "fact");
  assert.equal(fact.memory, "The user lives in Chengdu");

  await native("mover", "retire", { id: parseId(fact.id).id });
  assert.deepEqual(await list({ user_id: "mover" }), ["I moved to Chengdu"]);
  assert.equal((await list({ user_id: "mover" }, { show_expired: true })).length, 2);
  const history = await ok("GET", `/v1/memories/${fact.id}/history/`);
  assert.deepEqual(
    history.map(({ event }) => event),
    ["ADD", "DELETE"],
  );
  await ok("DELETE", `/v1/memories/${fact.id}/`);
  assert.deepEqual(await list({ user_id: "mover" }, { show_expired: true }), ["I moved to Chengdu"]);
});

test("editing or deleting a message leaves the facts of the others, with their ids, and asks no LLM", async () => {
  const user_id = "keeper";
  const said = ["Good morning", "I keep bees", "I keep goats", "I keep ferrets"].map((content) => ({ content }));
  const [hello, bees] = await add(user_id, said, { run_id: "r1" });
  await add(user_id, "I keep newts", { run_id: "r2" });
  await native(user_id, "flush");
  const facts = async () => {
    await native(user_id, "flush");
    const { items } = await native(user_id, "list", { options: { kinds: ["fact"] } });
    return Object.fromEntries(items.map(({ text, id }) => [text.split(" ").at(-1), id]));
  };
  const [before, calls] = [await facts(), llm.calls.length];
  assert.deepEqual(Object.keys(before), ["bees", "goats", "ferrets", "newts"]);

  await ok("DELETE", `/v1/memories/${hello.id}/`);
  assert.deepEqual(await facts(), before);
  await ok("DELETE", `/v1/memories/?user_id=${user_id}&run_id=r2`);
  const { goats, ferrets } = before;
  assert.deepEqual([await facts(), llm.calls.length], [{ bees: before.bees, goats, ferrets }, calls]);

  await ok("PUT", `/v1/memories/${bees.id}/`, { text: "I keep wasps" });
  const { wasps, ...others } = await facts();
  assert.deepEqual([typeof wasps, others], ["string", { goats, ferrets }]);
});

test("an id leads to its user and record whatever they are called, and has one spelling", async () => {
  for (const name of ["a", "..", "a.b~c", "\uFEFFa", "成都/?#%", "😀"]) {
    const id = publicId({ user: name, id: name });
    assert.deepEqual([parseId(id), encodeURIComponent(id)], [{ user: name, id: name }, id]);
  }
  for (const id of ["", "YQ", "YR.x", "YQ~eA", "_w.x", "Y.x", 7]) assert.equal(parseId(id), undefined);
  const [{ id }] = await add("own ids", [{ content: "mine", id: "a/b?c" }]);
  assert.equal((await ok("GET", `/v1/memories/${id}/`)).memory, "mine");
});

test("a call that cannot be honoured says why, and changes nothing", async () => {
  const user_id = "careful";
  const [{ id }] = await add(user_id, "kept");
  const missing = publicId({ user: user_id, id: "missing" });
  const adding = (options) => ["POST", "/v3/memories/add/", { user_id, messages: "x", ...options }];
  const searching = (options) => ["POST", "/v3/memories/search/", { query: "x", user_id, ...options }];
  const erasing = (filters) => ["DELETE", "/v1/memories/", { user_id, filters }];
  const deep = Array.from({ length: 100 }).reduce((inner) => ({ AND: [inner] }), { run_id: "r" });
  const cases = [
    [400, /"userId" is not known/, ...adding({ userId: "x" })],
    [400, /not milliseconds/, ...adding({ timestamp: Date.now() })],
    [400, /given twice/, ...adding({ filters: { user_id: "other" } })],
    [400, /messages is missing/, ...adding({ messages: null })],
    [400, /role/, ...adding({ messages: [{ role: "wizard", content: "x" }] })],
    [413, /over 1000/, ...adding({ messages: Array.from({ length: 1001 }, () => ({ content: "x" })) })],
    [501, /app_id/, ...adding({ app_id: "shop" })],
    [501, /custom_instructions/, ...adding({ custom_instructions: "Be brief" })],
    [501, /One Worker is one project/, ...adding({ project_id: "staging" })],
    [400, /query/, ...searching({ query: " " })],
    [400, /top_k/, ...searching({ top_k: 0 })],
    [400, /threshold/, ...searching({ threshold: "high" })],
    [400, /go under "metadata"/, ...searching({ filters: { colour: "red" } })],
    [400, /unknown operator/, ...searching({ filters: { run_id: { like: "r" } } })],
    [413, /nested/, ...searching({ filters: deep })],
    [501, /across users/, ...searching({ user_id: "*" })],
    [501, /across users/, ...searching({ filters: { user_id: "other" } })],
    [501, /across users/, ...searching({ filters: { NOT: [{ user_id }] } })],
    [501, /across users/, ...searching({ user_id: null, filters: { OR: [{ user_id }, { agent_id: "a" }] } })],
    [501, /across users/, ...erasing({ memory_ids: [publicId({ ...parseId(id), user: "other" })] })],
    [501, /timestamp/, "PUT", `/v1/memories/${id}/`, { text: "x", timestamp: 1 }],
    [501, /delete_linked/, "DELETE", `/v1/memories/${id}/?delete_linked=true`],
    [404, /No memory/, "DELETE", `/v1/memories/${missing}/`],
    [404, /No memory/, "DELETE", "/v1/batch/", { memories: [{ memory_id: id }, { memory_id: missing }] }],
    [400, /text or metadata/, "PUT", "/v1/batch/", { memories: [{ memory_id: id, text: "x" }, { memory_id: id }] }],
    [400, /OR has an empty part/, ...searching({ filters: { OR: [{ run_id: "r" }, {}] } })],
    [400, /Say what to delete/, "DELETE", "/v1/memories/"],
    [400, /Say what to delete/, ...erasing({})],
    [400, /Say what to delete/, ...erasing({ OR: [{ run_id: "r" }, {}] })],
    [400, /Say what to delete/, "DELETE", "/v1/memories/", { user_id, run_id: null }],
    [400, /"runId" is not known/, "DELETE", `/v1/memories/?user_id=${user_id}&runId=r`],
    [400, /cannot be read/, "DELETE", `/v1/memories/?user_id=${user_id}&filters=[object Object]`],
    [501, /from every user/, "DELETE", "/v2/entities/agent/coach/"],
    [501, /end in "\/"/, "DELETE", `/v2/entities/user/${user_id}?x/`],
    [501, /this call/, "POST", "/v1/feedback/", {}],
  ];
  for (const [status, detail, ...request] of cases) {
    const reply = await admin(...request);
    assert.equal(reply.status, status, JSON.stringify([request[1], reply.body]));
    assert.match(reply.body.detail, detail);
  }
  assert.deepEqual(await list({ user_id }), ["kept"]);
});

test("a list with no pages is refused when it would be cut short", async () => {
  const messages = Array.from({ length: 1000 }, (_, n) => ({ content: `note ${n}` }));
  await add("many", messages, { infer: false });
  assert.equal((await ok("GET", "/v1/memories/?user_id=many")).length, 1000);
  await add("many", "one more", { infer: false });
  const { status, body } = await admin("GET", "/v1/memories/?user_id=many");
  assert.deepEqual([status, /page_size/.test(body.detail)], [413, true]);
  const last = await ok("GET", "/v1/memories/?user_id=many&page=11&page_size=100");
  assert.deepEqual([last.count, last.next, last.results.map(({ memory }) => memory)], [1001, null, ["note 0"]]);
});

test("a user over their rate gets the client's own RateLimitError", async (t) => {
  const limited = await startWorker({ vars: { PURRSIST_REQUESTS_PER_MINUTE: "1" } });
  t.after(limited.stop);
  const client = javaScriptMem0("v3", limited.url, limited.secret);
  await client.getAll({ filters: { user_id: "busy" } });
  await assert.rejects(client.getAll({ filters: { user_id: "busy" } }), { name: "RateLimitError" });
  assert.equal((await client.getAll({ filters: { user_id: "calm" } })).count, 0);
});

describe("a user's token", () => {
  /** Every route that can name a user or a memory. */
  const aimedAt = (user_id, id) => [
    ...["/v1/memories/", "/v3/memories/add/"].map((path) => [403, "POST", path, { user_id, messages: "planted" }]),
    [403, "POST", "/v3/memories/add/", { filters: { user_id }, messages: "planted" }],
    ...[1, 2, 3].flatMap((version) => [
      [403, "POST", `/v${version}/memories/search/`, { query: "secret", user_id }],
      [403, "POST", `/v${version}/memories/search/`, { query: "secret", filters: { OR: [{ user_id }] } }],
      [403, "POST", `/v${version}/memories/search/`, { query: "secret", filters: { memory_ids: [id] } }],
    ]),
    [403, "GET", `/v1/memories/?user_id=${user_id}`],
    ...[2, 3].map((version) => [403, "POST", `/v${version}/memories/`, { filters: { AND: [{ user_id }] } }]),
    [403, "POST", "/v3/memories/", { filters: { memory_ids: [id] } }],
    [403, "DELETE", `/v1/memories/?user_id=${user_id}`],
    [403, "DELETE", "/v1/memories/", { filters: { memory_ids: [id] } }],
    ...[1, 2].flatMap((version) => [
      [403, "DELETE", `/v${version}/entities/user/${user_id}/`],
      [200, "DELETE", `/v${version}/entities/agent/coach/`],
      [200, "DELETE", `/v${version}/entities/run/r1/`],
    ]),
    // The second is the other's record under the token's own user.
    ...[id, publicId({ ...parseId(id), user: "alice" })].flatMap((memory_id) => [
      [404, "GET", `/v1/memories/${memory_id}/`],
      [404, "GET", `/v1/memories/${memory_id}/history/`],
      [404, "PUT", `/v1/memories/${memory_id}/`, { text: "changed" }],
      [404, "DELETE", `/v1/memories/${memory_id}/`],
      [404, "PUT", "/v1/batch/", { memories: [{ memory_id, text: "changed" }] }],
      [404, "DELETE", "/v1/batch/", { memories: [{ memory_id }] }],
    ]),
    [200, "GET", "/v1/entities/"],
    [200, "GET", "/v1/entities/?page=2&page_size=1"],
    [200, "GET", "/v1/ping/"],
  ];

  test("gets the same replies about another user whether or not they exist, and changes nothing", async () => {
    const alice = as(await tokenOf("alice"));
    await add("alice", "her own");
    const id = publicId({ user: "bob", id: "known" });
    const replies = async () => {
      const all = [];
      for (const [status, ...request] of aimedAt("bob", id)) {
        all.push(await alice(...request));
        assert.equal(all.at(-1).status, status, request.join(" "));
      }
      return all;
    };
    const before = await replies();
    await add("bob", [{ id: "known", content: "the secret" }], { agent_id: "coach", run_id: "r1" });
    const bobs = await ok("GET", `/v1/memories/${id}/`);
    assert.deepEqual(await replies(), before);
    assert.deepEqual(await ok("GET", `/v1/memories/${id}/`), bobs);
    assert.deepEqual([await list({ user_id: "bob" }), await list({ user_id: "alice" })], [["the secret"], ["her own"]]);
  });

  test("is needed on every route", async () => {
    for (const [, ...request] of aimedAt("bob", publicId({ user: "bob", id: "known" }))) {
      const { status, body } = await as(undefined)(...request);
      assert.deepEqual([status, typeof body.detail], [401, "string"]);
    }
  });

  test("works as a client's key, with no user_id, and sees and deletes only its own user", async () => {
    await add("dave", "stays");
    const client = javaScriptMem0("v3", worker.url, await tokenOf("carol"));
    const [{ id }] = (await client.add([{ role: "user", content: "I row" }])).results;
    await client.add([{ role: "user", content: "I row for the crew" }], { agentId: "pirate" });
    await client.deleteUsers({ agentId: "pirate" });
    assert.deepEqual(
      (await client.search("row")).results.map((hit) => hit.id),
      [id],
    );
    assert.equal((await client.get(id)).userId, "carol");
    const { count, results } = await client.users();
    const names = results.filter(({ type }) => type === "user").map(({ name }) => name);
    assert.deepEqual([count, names], [1, ["carol"]]);
    await assert.rejects(client.deleteUsers({ agent_id: "pirate" }), /nobody was deleted/);
    assert.deepEqual(await list({ user_id: "carol" }), ["I row"]);
    await client.deleteUsers({ userId: "carol" });
    assert.deepEqual([await list({ user_id: "carol" }), await list({ user_id: "dave" })], [[], ["stays"]]);
  });
});
