// Every row of the route table: against `Memory`, against the OpenAPI description, and against another user.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import { relayRoutes } from "../../pkg/dist/cloudflare/http/relay/route.js";
import { restRoutes } from "../../pkg/dist/cloudflare/http/rest.js";
import { Memory } from "../../pkg/dist/memory.js";
import {
  assertFailure,
  DERIVED,
  post,
  PREFIX,
  ROUTES,
  sampleOf,
  seed,
  tokenFor,
  useWorker,
} from "../support/http-api.js";
import { factsFrom, scriptedLlm } from "../support/llm.js";
import { root, script } from "../support/setup.js";
import { startWorker } from "../support/workerd.js";

const llm = await scriptedLlm({ extract: factsFrom(DERIVED) });
after(() => llm.close());
const vars = { PURRSIST_LLM_MODEL: "scripted", PURRSIST_LLM_BASE_URL: llm.settings.baseUrl };
const worker = useWorker(() => ({ vars }));
const ops = Object.keys(ROUTES);

async function described() {
  const response = await fetch(`${worker.url}${PREFIX}/openapi.json`, {
    headers: { authorization: `Bearer ${worker.secret}` },
  });
  return response.json();
}

test("every method of Memory has a route, but those that need no engine", () => {
  const local = ["constructor", "on", "off", "close", "sync"];
  const methods = Object.getOwnPropertyNames(Memory.prototype).filter((name) => !local.includes(name));
  assert.deepEqual(ops.toSorted(), [...methods, "importRecords", "storeExchange", "viewFile", "editFile"].toSorted());
});

test("the OpenAPI description is what its generator writes today. If not, run: npm run generate", async () => {
  const { DESCRIPTION, describeApi } = await script("openapi/document");
  assert.equal(readFileSync(join(root, DESCRIPTION), "utf8"), `${JSON.stringify(describeApi(), null, 2)}\n`);
});

test("the served description is valid OpenAPI 3.1, and names exactly the routes and their fields", async () => {
  const api = await described();
  const validator = new Validator();
  assert.deepEqual(await validator.validate(api), { valid: true });
  assert.equal(validator.version, "3.1");
  assert.deepEqual(api.servers, [{ url: worker.url }]);

  const served = [...restRoutes.routes, ...relayRoutes.routes].map(({ method, path }) => `${method} ${path}`);
  const listed = Object.entries(api.paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => `${method.toUpperCase()} ${path}`),
  );
  assert.deepEqual(listed.toSorted(), served.toSorted());
  for (const [op, [, ...fields]] of Object.entries(ROUTES)) {
    const { schema } = api.paths[`${PREFIX}/${op}`].post.requestBody.content["application/json"];
    assert.deepEqual(Object.keys(schema.properties ?? {}), fields, op);
  }
});

test("real requests and responses follow the description, and only writes change records", async (t) => {
  const { paths, components } = await described();
  const ajv = new Ajv({
    strict: false,
    validateFormats: false,
    inlineRefs: false,
    code: { optimize: false },
  }).addSchema({ components }, "api");
  const compiled = new Map();
  function check({ content }, value) {
    const schema = JSON.stringify(content["application/json"].schema).replaceAll('"#/', '"api#/');
    if (!compiled.has(schema)) compiled.set(schema, ajv.compile(JSON.parse(schema)));
    const validate = compiled.get(schema);
    return validate(value) || ajv.errorsText(validate.errors);
  }
  async function holds(op, credential, body, host = worker) {
    const { requestBody, responses } = paths[`${PREFIX}/${op}`].post;
    const { status, json, text } = await post(host, op, credential, body);
    assert.equal(status, 200, `${op}: ${text}`);
    assert.equal(check(requestBody, body), true, op);
    assert.equal(check(responses[200], json), true, op);
    assert.notEqual(check(responses[200], [{ surprise: 1 }]), true, `The schema of ${op} lets anything pass`);

    const misspelt = { ...body, optoins: {} };
    const refusal = await post(host, op, credential, misspelt);
    assertFailure(refusal, 400, "invalid_argument", /optoins/);
    assert.notEqual(check(requestBody, misspelt), true, op);
    assert.equal(check(components.responses.Failed, refusal.json), true, op);
  }

  const reader = await tokenFor("reader");
  await seed(worker, reader);
  const { lines } = (await post(worker, "export", reader)).json;
  // `nearest` alone needs vectors.
  const withModel = await startWorker({ model: true });
  t.after(() => withModel.stop());
  await seed(withModel, reader);
  for (const op of ops) {
    const writer = ROUTES[op][0] === "write" && (await tokenFor(`writer of ${op}`));
    if (writer) await post(worker, "import", writer, { text: lines });
    await holds(op, writer || reader, sampleOf(op), op === "nearest" ? withModel : worker);
  }
  assert.equal((await post(worker, "export", reader)).json.lines, lines);
  await holds("signToken", worker.secret, { user: "someone", expiresIn: 60 });
  await holds("createCredential", worker.secret, { user: "someone", name: "laptop" });
  await holds("listCredentials", worker.secret, { user: "someone" });
  await holds("deleteUser", worker.secret, { user: "someone" });
});

test("on no route can one user's token read, change or detect another's data, by id either", async (t) => {
  // These would meet a conflict if ids were shared.
  const taken = [
    ["add", { messages: { id: "said", content: "Other words" } }],
    ["remember", { text: "Another fact", options: { id: "fact" } }],
    ["addDocument", { document: "diary", sections: "Other text at the same position." }],
  ];
  const probes = [...ops.map((op) => [op, sampleOf(op)]), ...taken];
  /** What a new user sees of each route, without the times of writing and the ids that are made from them. */
  async function seenIn(host) {
    const seen = [];
    for (const [i, [op, body]] of probes.entries()) {
      const { status, text } = await post(host, op, await tokenFor(`stranger ${i}`), body);
      seen.push([op, status, text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z|\b[\da-f]{32}\b/g, "")]);
    }
    return seen;
  }

  const alice = await tokenFor("alice");
  await seed(worker, alice);
  const hers = async () => [(await post(worker, "export", alice)).text, (await post(worker, "stats", alice)).text];
  const before = await hers();
  assert.match(before[0], /blue drawer/);
  assert.match((await post(worker, "graph", alice)).text, /"relation"/);
  const besideAlice = await seenIn(worker);
  assert.doesNotMatch(JSON.stringify(besideAlice), /drawer|Chengdu/);

  const stranger = await tokenFor("stranger");
  for (const op of ops) {
    const [named, absent] = await Promise.all(
      ["alice", "nobody"].map((user) => post(worker, `${op}?user=${user}`, stranger, sampleOf(op))),
    );
    assertFailure(named, 403, "forbidden");
    assert.equal(named.text, absent.text);
    assertFailure(await post(worker, op, stranger, { ...sampleOf(op), user: "alice" }), 400, "invalid_argument");
  }
  for (const op of ["signToken", "deleteUser"]) {
    assertFailure(await post(worker, op, stranger, { user: "alice" }), 403, "forbidden");
  }
  assert.deepEqual(await hers(), before);

  const withoutAlice = await startWorker({ vars });
  t.after(() => withoutAlice.stop());
  assert.deepEqual(await seenIn(withoutAlice), besideAlice);
});

test("the host's own ops and fields cannot be reached", async () => {
  const token = await tokenFor("curious");
  const internal = [
    "destroy",
    "exists",
    "open",
    "useEmbedder",
    "changedElsewhere",
    "nextJob",
    "finishJob",
    "dropJob",
    "consolidateIfIdle",
  ];
  for (const op of [...internal, "close", "constructor", "__proto__", "add/", "ADD"]) {
    assertFailure(await post(worker, op, token), 404, "not_found", /openapi\.json/);
  }
  assertFailure(await post(worker, "search", token, { query: "a", embedded: ["a"] }), 400, "invalid_argument");
  assertFailure(await post(worker, "window", token, { conversation: "a", answer: {} }), 400, "invalid_argument");
});

test("every route refuses a query field that it does not take, and erases nothing", async () => {
  const token = await tokenFor("narrow");
  await seed(worker, token);
  const before = (await post(worker, "export", token)).text;
  for (const op of ops) {
    const refusal = await post(worker, `${op}?conversation=a`, token, sampleOf(op));
    assertFailure(refusal, 400, "invalid_argument", /"conversation".*only user/);
  }
  for (const path of ["deleteUser?user=other", "deleteUser?scope=a", "signToken?expiresIn=60"]) {
    assertFailure(await post(worker, path, worker.secret, { user: "narrow" }), 400, "invalid_argument", /The query/);
  }
  assert.equal((await post(worker, "export", token)).text, before);
});
