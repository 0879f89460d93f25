// `purrsist model`, and the folders that it writes, on a tiny model.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Tokenizer } from "tokenizers";
import { convert } from "../../pkg/dist/model/convert/convert.js";
import { folderSource, hubSource } from "../../pkg/dist/model/convert/source.js";
import { build } from "../../pkg/dist/model/converted.js";
import { MINILM } from "../../pkg/dist/model/minilm.js";
import { loadModel } from "../../pkg/dist/model/node.js";
import { startGlue } from "../../pkg/dist/model/on-disk.js";
import { nodePlatform } from "../../pkg/dist/node/platform.js";
import { open, realModel, refused } from "../support/memory.js";
import { CLI } from "../support/models.js";
import { run } from "../support/process.js";
import { files, htmlFallback, listen } from "../support/server.js";
import { modelFolder, root, temporaryFolder } from "../support/setup.js";
import { tinyBert, tinyConfig, tinyTokenizer, tinyWeights } from "../support/tiny-bert.js";

const MANIFEST = "purrsist-model.json";

const purrsist = (...args) => spawnSync(process.execPath, [CLI, ...args], { encoding: "utf8", timeout: 100_000 });
const write = (...args) => JSON.parse(purrsist("model", ...args, "--out", temporaryFolder(), "--json").stdout);
const converted = (published, choices) => convert(folderSource(tinyBert(published)), choices);
const vectorOf = ({ embedder }, text, kind) => embedder.embed([text], { kind })[0];

const good = write(tinyBert());

test("the command writes a folder that loads, and says what it wrote", async () => {
  assert.deepEqual(readdirSync(good.folder).toSorted(), good.files);
  const model = await loadModel({ path: good.folder });
  assert.deepEqual([model.id, model.dimensions, model.baseline], [good.id, 16, good.baseline]);
});

test("minilm is written as the default model, with its id", async () => {
  const { folder, id } = write("minilm");
  assert.equal(id, (await loadModel(realModel)).id);
  assert.match(purrsist("model", tinyBert(), "--out", folder).stderr, /holds another model/);
});

test("a model is fetched by its name from a mirror, which may lack the optional files", async (t) => {
  const hub = await listen(files({ "/some/tiny/resolve/main/": tinyBert() }));
  t.after(hub.close);
  const env = { ...process.env, HF_ENDPOINT: hub.url };
  const fetched = (name) => run(process.execPath, [CLI, "model", name, "--out", temporaryFolder()], { env });
  assert.ok((await fetched("some/tiny")).startsWith(`Wrote ${good.id}`));
  await assert.rejects(fetched("some/other"), { code: 1, stderr: /answered 404\. Check the model's name/ });
});

test("minilm comes from the mirror too, for the command and for a memory", async (t) => {
  const hub = await listen(files({ [`/hub/${MINILM.repository}/resolve/${MINILM.revision}/`]: modelFolder }));
  t.after(hub.close);
  const node = (HF_ENDPOINT, ...args) =>
    run(process.execPath, args, {
      cwd: root,
      env: { ...process.env, HF_ENDPOINT, PURRSIST_MODEL_CACHE: temporaryFolder() },
    });
  const command = [CLI, "model", "minilm", "--out", temporaryFolder()];
  await node(`${hub.url}/hub`, ...command);
  assert.equal(hub.paths.length, 2);
  const script = `const memory = await (await import("purrsist")).openMemory({ storage: "memory" });
    await memory.add("Hello"), await memory.idle(), await memory.close();`;
  await node(`${hub.url}/hub`, "--input-type=module", "-e", script);
  assert.equal(hub.paths.length, 4);
  await assert.rejects(node(hub.url, ...command), { stderr: /answered 404.*HF_ENDPOINT/ });
  await assert.rejects(node("no address", ...command), { stderr: /HF_ENDPOINT must be/ });
});

test("help ends with 0, a failure with 1, and a wrong command line with 2", () => {
  const out = ["--out", temporaryFolder()];
  for (const [args, status, message] of [
    [["--help"], 0, /model +Write/],
    [["model", "-h"], 0, /--scripts LIST/],
    [["model", temporaryFolder(), ...out, "--json"], 1, /^{"error":{"code":"model_unavailable".*config\.json/],
    [["model", tinyBert(), "--out", CLI], 1, /Could not write to/],
    [[], 2, /Name a command/],
    [["toString"], 2, /no command "toString"/],
    [["model", "multilingual"], 2, /--out DIR/],
    [["model", "multilingual", ...out, "--script", "han"], 2, /Unknown option '--script'/],
    [["model", "multilingual", ...out, "--scripts", "chinese"], 2, /no script "chinese".*han/],
    [["model", tinyBert(), ...out, "--scripts", "thai"], 2, /does not read thai/],
  ]) {
    const result = purrsist(...args);
    assert.equal(result.status, status, args.join(" "));
    assert.match(result.stdout + result.stderr, message);
  }
});

test("whatever changes the vectors changes the id, and the type of the floats does not", async () => {
  const ids = [
    await converted(),
    await converted({ "model.safetensors": tinyWeights({ seed: 2 }) }),
    await converted({}, { scripts: ["latin"] }),
    await converted({}, { wordBits: 4 }),
    await converted({}, { queryPrefix: "dog " }),
  ].map(({ manifest }) => manifest.id);
  assert.equal(new Set(ids).size, ids.length);
  for (const dtype of ["F16", "BF16"]) {
    assert.equal((await converted({ "model.safetensors": tinyWeights({ dtype }) })).manifest.id, ids[0]);
  }
});

test("a prefix stands before every window of its kind of text", async () => {
  const { folder } = write(tinyBert(), "--query-prefix", "dog ", "--passage-prefix", "cafe ");
  const [bare, prefixed] = [await converted(), { embedder: await loadModel({ path: folder }) }];
  assert.deepEqual(vectorOf(prefixed, "cat", "query"), vectorOf(bare, "dog cat"));
  const window = `cafe ${"cat ".repeat(13)}`;
  assert.deepEqual(vectorOf(prefixed, "cat ".repeat(26), "passage"), vectorOf(bare, window + window));
});

const PROMPTS = "config_sentence_transformers.json";

test("a model's own prompts are its prefixes, unless others are chosen", async () => {
  for (const [file, choices, query, passage] of [
    [{ prompts: { query: "dog ", document: "cafe " } }, {}, "dog ", "cafe "],
    [{ prompts: { query: "dog ", passage: "cafe " } }, { queryPrefix: "" }, "", "cafe "],
    [{ prompts: { query: "dog ", other: "cat " } }, {}, "dog ", ""],
    [{ prompts: { other: "cat " }, default_prompt_name: "other" }, {}, "cat ", "cat "],
    [{ prompts: { other: "cat " } }, { queryPrefix: "dog " }, "dog ", ""],
    [{ prompts: { query: "", document: "" }, default_prompt_name: null }, {}, "", ""],
  ]) {
    assert.deepEqual((await converted({ [PROMPTS]: file }, choices)).manifest.prefixes, { query, passage });
  }
  const unclear = { [PROMPTS]: { prompts: { s2p_query: "dog " } } };
  await refused(() => converted(unclear), "invalid_argument", /s2p_query.*--query-prefix/);
});

test("a model that pools without its prompt is refused, unless it has none", async () => {
  const published = { "1_Pooling/config.json": { pooling_mode_mean_tokens: true, include_prompt: false } };
  assert.equal((await converted(published)).manifest.id, good.id);
  await refused(() => converted(published, { queryPrefix: "dog " }), "model_invalid", /include_prompt/);
  const prompted = { ...published, [PROMPTS]: { prompts: { query: "dog " } } };
  await refused(() => converted(prompted), "model_invalid", /include_prompt/);
});

test("a file that is not pinned cannot change a pinned model", async (t) => {
  const folder = tinyBert({ [PROMPTS]: { prompts: { query: "dog " } } });
  const hub = await listen(files({ "/some/tiny/resolve/main/": folder }));
  t.after(hub.close);
  const hashOf = (name) =>
    createHash("sha256")
      .update(readFileSync(join(folder, name)))
      .digest("hex");
  const hashes = Object.fromEntries(["config.json", "tokenizer.json", "model.safetensors"].map((n) => [n, hashOf(n)]));
  process.env.HF_ENDPOINT = hub.url;
  const source = hubSource({ repository: "some/tiny", revision: "main", hashes }, {});
  delete process.env.HF_ENDPOINT;
  assert.equal((await convert(source)).manifest.id, good.id);
});

test("E5 is known by its name in the folders that caches keep it in", async () => {
  for (const [path, name, query] of [
    ["models--intfloat--e5-small-v2/snapshots/ffb93f3b", "e5-small-v2", "query: "],
    ["intfloat_multilingual-e5-small", "intfloat_multilingual-e5-small", "query: "],
    ["models--some--tiny/snapshots/ffb93f3b", "tiny", ""],
  ]) {
    const folder = join(temporaryFolder(), path);
    cpSync(tinyBert(), folder, { recursive: true });
    const { id, prefixes } = (await convert(folderSource(folder))).manifest;
    assert.deepEqual([id.split("/")[0], prefixes.query], [name, query]);
  }
});

test("do_lower_case lowers the text of a tokenizer that keeps capitals, and leaves its accents", async () => {
  const definition = tinyTokenizer({ lowercase: false, strip_accents: null });
  const lowering = { "sentence_bert_config.json": { do_lower_case: true } };
  const { manifest, shards } = await converted({ ...lowering, "tokenizer.json": definition });
  const { encoder } = await build(manifest, await startGlue(), () => shards[0]);
  const text = "Cats Cat Café cafe КОТ";
  const expected = (await Tokenizer.fromString(JSON.stringify(definition)).encode(text.toLowerCase())).getIds();
  assert.deepEqual([...encoder.tokenize(text)].slice(1, -1), expected);
  const unigram = { "tokenizer.json": { model: { vocab: [["cat", 0]] } } };
  await refused(() => converted({ ...lowering, ...unigram }), "model_invalid", /do_lower_case/);
});

test("the model's own pooling is used", async () => {
  const first = await converted({ "1_Pooling/config.json": { pooling_mode_cls_token: true } });
  assert.notDeepEqual(vectorOf(first, "cat"), vectorOf(await converted(), "cat"));
});

test("a model that keeps capitals or accents has the reference's token ids", async () => {
  for (const [lowercase, strip_accents] of [
    [false, null],
    [true, false],
    [false, true],
    [true, null],
  ]) {
    const definition = tinyTokenizer({ lowercase, strip_accents });
    const { manifest, shards } = await converted({ "tokenizer.json": definition });
    const { encoder } = await build(manifest, await startGlue(), () => shards[0]);
    const text = "Cats cat Café café cafe 猫кот";
    const expected = (await Tokenizer.fromString(JSON.stringify(definition)).encode(text)).getIds();
    assert.deepEqual([...encoder.tokenize(text)].slice(1, -1), expected);
  }
});

test("a model that cannot be converted is refused, with the reason", async () => {
  const weights = (changes) => ({ "model.safetensors": tinyWeights({ changes }) });
  const config = (changes) => ({ "config.json": { ...tinyConfig, ...changes } });
  for (const [published, reason] of [
    [config({ model_type: "mpnet" }), /model_type is "mpnet"/],
    [config({ num_hidden_layers: 1000 }), /layers is 1000, and must be from 1 to 48/],
    [config({ hidden_size: 2 ** 30 }), /limit of 1 GiB/],
    [{ "config.json": Buffer.from("<html>") }, /config\.json is not JSON/],
    [{ "modules.json": [{ type: "sentence_transformers.models.Dense" }] }, /module of type .*Dense/],
    [{ "tokenizer.json": { model: { type: "BPE", vocab: { a: 0 } } } }, /type BPE/],
    [{ "model.safetensors": tinyWeights().subarray(0, -1) }, /cut short/],
    [{ "model.safetensors": Buffer.from("version https://git-lfs.github.com/spec/v1") }, /not in that format/],
    [{ "model.safetensors": tinyWeights().fill(255, tinyWeights().length - 2048) }, /not a finite number/],
    [weights({ "embeddings.LayerNorm.bias": undefined }), /lack embeddings\.LayerNorm\.bias/],
    [weights({ "embeddings.word_embeddings.weight": [3, 16] }), /word_embeddings\.weight does not have the shape/],
  ]) {
    await refused(() => converted(published), "model_invalid", reason);
  }
});

test("a safetensors header with any field made absurd is refused as a damaged model", async () => {
  const file = tinyWeights();
  const end = 8 + Number(file.readBigUInt64LE());
  const absurd = [null, "constructor", {}, [], [-1, -1], [0, 0.5], [2 ** 32, 16], [0, 2 ** 53], ["a", "b"]];
  for (const name of ["embeddings.word_embeddings.weight", "encoder.layer.0.output.dense.bias"]) {
    for (const field of ["dtype", "shape", "data_offsets"]) {
      for (const value of absurd) {
        const header = JSON.parse(file.subarray(8, end));
        header[name][field] = value;
        const json = Buffer.from(JSON.stringify(header));
        const length = Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer);
        const weights = Buffer.concat([length, json, file.subarray(end)]);
        await refused(() => converted({ "model.safetensors": weights }), "model_invalid", /Could not convert/);
      }
    }
  }
});

/** A copy of the good folder, in which `change` edits the manifest and the shard. */
function changed(change) {
  const path = temporaryFolder();
  cpSync(good.folder, path, { recursive: true });
  const [manifest, shard] = [JSON.parse(readFileSync(join(path, MANIFEST))), readFileSync(join(path, "shard-1.bin"))];
  const replacement = change(manifest, shard);
  writeFileSync(join(path, MANIFEST), typeof replacement === "string" ? replacement : JSON.stringify(manifest));
  writeFileSync(join(path, "shard-1.bin"), shard);
  return { path };
}

test("a damaged or oversized folder is refused, with the reason", async () => {
  const many = (m) => Array(50).fill({ ...m.shards[0], size: 25 * 2 ** 20 });
  for (const [change, reason] of [
    [() => "", /is not JSON/],
    [() => "null", /not a model's manifest/],
    [() => "<!doctype html>", /HTML page/],
    [() => " ".repeat(1e6), /limit of 256 KiB/],
    [(m) => (m.version = 2), /newer format\. Update purrsist/],
    [(m) => delete m.shape, /no valid `shape`/],
    [(m) => (m.scripts = ["elvish"]), /no valid `scripts`/],
    [(m) => (m.shards = [null]), /no valid `shards`/],
    [(m) => void (m.shards[0].name = "../shard-1.bin"), /no valid `shards`/],
    [(m) => (m.shards[0].size = 26 * 2 ** 20), /limit of 25 MiB/],
    [(m) => (m.shards = many(m)), /limit of 1 GiB/],
    [(m) => (m.shape.layers = 2), /shape takes \d+ bytes/],
    [(m) => (m.shape.heads = 0), /heads is 0/],
    [(m) => (m.tokenizer.pieces = 2 ** 30), /pieces is 1073741824/],
    [(_, shard) => (shard[500] ^= 1), /shard-1\.bin.*SHA-256 differs/],
  ]) {
    await refused(() => loadModel(changed(change)), "model_invalid", reason);
  }
  const lacking = changed(() => {});
  rmSync(join(lacking.path, "shard-1.bin"));
  await refused(() => loadModel(lacking), "model_unavailable", /shard-1\.bin/);
  const edited = changed((m) => `\uFEFF${JSON.stringify(m, undefined, 1).replaceAll("\n", "\r\n")}`);
  assert.equal((await loadModel(edited)).id, good.id);
});

test("no bytes make the encoder trap, even under hashes that match", async () => {
  let [seed, loaded] = [1, 0];
  const random = (end) => (seed = (seed * 48_271) % 2_147_483_647) % end;
  // A Unigram tokenizer with a normaliser of noise.
  const table = Buffer.from(
    Uint32Array.from({ length: 600 }, (_, i) => (i ? random(2 ** 18) : 2392)).fill(97, 599).buffer,
  );
  const vocab = ["<unk>", "<s>", "</s>", "▁cat", "▁", "s"].map((piece, id) => [piece, -id]);
  const definition = {
    added_tokens: vocab.slice(0, 3).map(([content], id) => ({ id, content })),
    normalizer: { type: "Precompiled", precompiled_charsmap: table.toString("base64") },
    pre_tokenizer: { type: "Metaspace" },
    model: { unk_id: 0, vocab },
  };
  for (const { manifest, shards } of [await converted(), await converted({ "tokenizer.json": definition })]) {
    for (let round = 0; round < 200; round++) {
      const shard = Buffer.concat(shards[0]);
      for (let flips = 0; flips < 4; flips++) shard[random(round % 2 ? 100 : shard.length)] = random(256);
      try {
        (await build(manifest, await startGlue(), () => [shard])).embedOne("cats <s> 猫 cafe\u0301", "query");
        loaded += 1;
      } catch (error) {
        assert.ok(!((error.cause ?? error) instanceof WebAssembly.RuntimeError), error.stack);
      }
    }
  }
  assert.ok(loaded > 100);
});

test("a hosted folder is cached, follows its server, and loads without it", async (t) => {
  let [handle, visit] = [undefined, 0];
  const serve = (folder) => {
    handle = (request, response) =>
      request.url.includes("vocab.txt") ? htmlFallback(request, response) : files({ "/": folder })(request, response);
  };
  const host = await listen((request, response) => handle(request, response));
  t.after(host.close);
  process.env.PURRSIST_MODEL_CACHE = temporaryFolder();
  // The query makes each load a new one, as in a new process.
  const load = async (options) => (await loadModel({ url: `${host.url}/?visit=${visit++}` }, options)).id;

  serve(changed((m) => (m.version = 2)).path);
  await refused(load, "model_invalid", /newer format/);
  serve(good.folder);
  assert.equal(await load(), good.id);
  host.paths.length = 0;
  assert.equal(await load({ cachedOnly: true }), good.id);
  assert.equal(await load(), good.id);
  assert.deepEqual(host.paths, [`/${MANIFEST}`]);

  const newer = write(tinyBert({ "model.safetensors": tinyWeights({ seed: 2 }) }));
  serve(newer.folder);
  assert.equal(await load(), newer.id);
  handle = htmlFallback;
  assert.equal(await load(), newer.id);
  await host.close();
  assert.equal(await load(), newer.id);
});

test("an address that changes to or from minilm keeps its cached model, and a new path does not", async (t) => {
  const mounts = { "/a/": modelFolder, "/b/": good.folder };
  const host = await listen(files(mounts));
  t.after(host.close);
  process.env.PURRSIST_MODEL_CACHE = temporaryFolder();
  let visit = 0;
  const load = async (path) => (await loadModel({ url: `${host.url}/${path}/?visit=${visit++}` })).id;
  assert.deepEqual([await load("a"), await load("b")], [MINILM.id, good.id]);
  Object.assign(mounts, { "/a/": good.folder, "/b/": modelFolder, "/c/": good.folder, "/d/": modelFolder });
  assert.deepEqual([await load("a"), await load("b")], [MINILM.id, good.id]);
  assert.deepEqual([await load("c"), await load("d")], [good.id, MINILM.id]);
});

test("a pool's worker embeds passages, and ends if it finds another model in the folder", async (t) => {
  // A pool keeps no process alive.
  const alive = setInterval(() => {}, 1000);
  t.after(() => clearInterval(alive));
  const source = { path: write(tinyBert(), "--passage-prefix", "dog ").folder };
  const model = await loadModel(source);
  const embedHere = () => new Promise((resolve) => setTimeout(resolve, 5));
  const job = { texts: ["cat"], pending: 1e6, workers: 1, signal: new AbortController().signal, embedHere };
  let vector;
  while (!vector) [vector] = await nodePlatform.embedInPool(source, { ...job, id: model.id });
  assert.deepEqual(vector, new Uint8Array(model.embed(["cat"], { kind: "passage" })[0].buffer));

  const other = { ended: false };
  process.once("worker", (thread) => thread.on("exit", () => (other.ended = true)));
  while (!other.ended) assert.deepEqual(await nodePlatform.embedInPool(source, { ...job, id: "older" }), [undefined]);
});

test("an app's embedder is told the kind of its texts, and its traits are checked", async (t) => {
  const seen = new Map();
  const embed = (texts, { kind }) => texts.map((text) => (seen.set(text, kind), [1, text.length]));
  const embedder = { id: "own", dimensions: 2, scripts: ["latin"], baseline: 0.1, embed };
  const memory = await open(t, { embedder });
  await memory.add("My cat is called Miso.");
  await memory.idle();
  await memory.search("pet name");
  assert.equal([...seen].find(([text]) => text.includes("Miso"))[1], "passage");
  assert.equal(seen.get("pet name"), "query");
  for (const wrong of [{ scripts: [] }, { scripts: "han" }, { scripts: ["zh"] }, { baseline: 1 }, { baseline: "0" }]) {
    await refused(() => open(t, { embedder: { ...embedder, ...wrong } }), "invalid_argument", /scripts|baseline/);
  }
});
