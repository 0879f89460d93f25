// An option that is unset, or that a method does not have, never sends a call somewhere else.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connectMemory, listUsers, openMemory } from "purrsist";
import { workplace } from "../support/cli.js";
import { BEES, facts, story } from "../support/facts.js";
import { scriptedLlm } from "../support/llm.js";
import { listed, open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

test("a user that is undefined is refused, and one that is left out is the default", async () => {
  const [session, options] = [{}, { storage: { path: temporaryFolder() }, embedder: false }];
  await refused(openMemory({ ...options, user: session.user }), "invalid_argument", /user is undefined/);
  const remote = { url: "http://127.0.0.1", token: "token" };
  await refused(connectMemory({ ...remote, user: session.user }), "invalid_argument", /user is undefined/);

  const memory = await openMemory(options);
  await memory.add("Hello");
  await memory.close();
  assert.deepEqual(await listUsers({ storage: options.storage }), ["default"]);
});

test("the command refuses an empty variable that would choose another user or another host", async () => {
  const place = workplace({ PURRSIST_LLM_MODEL: "small" });
  for (const variable of ["PURRSIST_USER", "PURRSIST_LLM_BASE_URL"]) {
    const { status, stderr } = await place.run(["add", "Hello", "--no-wait"], { env: { [variable]: "" } });
    assert.deepEqual([status, stderr.includes(variable)], [2, true]);
  }
  assert.deepEqual(await listUsers({ storage: place.storage }), []);
});

test("a model whose address is missing sends nothing to the provider's service", async (t) => {
  const llm = await scriptedLlm(story());
  t.after(llm.close);
  const real = globalThis.fetch;
  t.mock.method(globalThis, "fetch", (_, request) => real(`${llm.settings.baseUrl}/chat/completions`, request));

  const unset = { model: "local", apiKey: "for-another-server", baseUrl: undefined };
  await refused(open(t, { llm: unset }), "invalid_argument", /llm\.baseUrl is undefined/);
  const keyless = await open(t, { embedder: false, llm: { model: "local" } });
  await keyless.add(BEES.said);
  await refused(keyless.flush(), "llm_unauthorized", /baseUrl/);
  assert.equal(llm.calls.length, 0);

  const named = await open(t, { embedder: false, llm: { model: "hosted", apiKey: "test-key" } });
  await named.add(BEES.said);
  await named.flush();
  assert.deepEqual(await facts(named), [BEES.fact]);
});

test("no method ignores an option, whether it has options or none", async (t) => {
  const memory = await open(t, { embedder: false });
  const { id } = await memory.remember("User keeps a parrot", { scope: "pirate" });
  const [message] = (await memory.add("Arr", { scope: "pirate" })).ids;
  const listener = () => {};
  const required = {
    add: ["Hello"],
    addDocument: ["guide", "Text"],
    focus: [{ document: "guide", position: 0 }],
    remember: ["A fact"],
    search: ["parrot"],
    context: ["parrot"],
    why: ["parrot", id],
    nearest: ["parrot"],
    get: [id],
    around: [message],
    update: [id, { text: "Changed" }],
    retire: [id],
    editBlock: ["user", { append: "A line" }],
    editProfile: [id, { pinned: true }],
    blockHistory: ["user"],
    window: ["chat"],
    history: [id],
    rewind: [message],
    delete: [id],
    forget: [{ scope: "pirate" }],
    import: ["[]"],
    on: ["change", listener],
    off: ["change", listener],
  };
  const { revision } = await memory.stats();
  const methods = Object.getOwnPropertyNames(Object.getPrototypeOf(memory)).filter((name) => name !== "constructor");
  assert.ok(methods.length > 35);
  for (const name of methods) {
    const call = async (...more) => {
      const result = await memory[name](...(required[name] ?? []), ...more);
      if (name === "export") await new Response(result).text();
    };
    for (const more of [[{ elsewhere: true }], [undefined, { scope: "tutor" }]]) {
      await refused(call(...more), "invalid_argument", /elsewhere|takes no options/).catch((error) =>
        assert.fail(`${name}: ${error.message}`),
      );
    }
  }
  assert.equal((await memory.stats()).revision, revision);
  assert.equal((await memory.get(id, undefined)).text, "User keeps a parrot");
});

test("retire keeps to the scope that it is given", async (t) => {
  const memory = await open(t, { embedder: false });
  const { id } = await memory.remember("User keeps a parrot", { scope: "pirate" });
  await refused(memory.retire(id, { scope: "tutor" }), "not_found");
  assert.equal((await listed(memory, { scope: "pirate" })).length, 1);
  await memory.retire(id, { scope: "pirate" });
  assert.deepEqual(await listed(memory, { scope: "pirate" }), []);
});
