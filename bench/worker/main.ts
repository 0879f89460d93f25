// Measures worker/ on local workerd, through its REST API. docs/worker.md holds the figures.
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { connectMemory, type Memory, MemoryError } from "../../pkg/dist/node.js";
import { modelFolder } from "../../scripts/model.ts";
import { chosen } from "../../scripts/shell.ts";
import { bundleWorker, startWorkerd } from "../../scripts/workerd.ts";
import { DIMENSIONS, embeddingsEndpoint, longMessage, message, messages } from "./chat.ts";
import { gauges, watch } from "./isolate.ts";

const USERS = 200;
const IN_FLIGHT = 50;
const TURNS = 2;
const BATCH = 500;
const ACTIVE = 30;

const { positionals } = parseArgs({ allowPositionals: true });

const scratch = mkdtempSync(join(tmpdir(), "purrsist-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
symlinkSync(await modelFolder(), join(scratch, "purrsist-model"), "junction");
const bundle = await bundleWorker("bench/worker/entry.js", join(scratch, "bundle"));
const token = randomBytes(32).toString("hex");

/** The model is loaded whichever embedder is used, so that it counts in every peak. */
async function start(name: string, more = {}) {
  const vars = { PURRSIST_SECRET: token, PURRSIST_REQUESTS_PER_MINUTE: 1e6, ...more };
  const folder = join(scratch, name);
  const worker = await startWorkerd({
    bundle,
    folder,
    assets: scratch,
    vars,
    reach: ["local"],
    inspect: true,
  });
  const peak = await watch(worker);
  const modelMs = await timed(async () => (await fetch(`${worker.url}/model`)).json());
  return { ...worker, peak, modelMs, memory: (user: string) => connectMemory({ url: worker.url, token, user }) };
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

async function repeated(count: number, work: (n: number) => Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  for (let n = 0; n < count; n++) times.push(await timed(() => work(n)));
  return times;
}

function spread(times: number[]): string {
  const at = (share: number) => times.toSorted((a, b) => a - b)[Math.round(share * (times.length - 1))]!.toFixed(0);
  return `median ${at(0.5)} ms, p95 ${at(0.95)} ms`;
}

/** Any error ends the benchmark. */
async function crowd(count: number, work: (n: number) => Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  let next = 0;
  const caller = async () => {
    for (let n; (n = next++) < count;) times.push(await timed(() => work(n)));
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, caller));
  return times;
}

async function fill(memory: Memory, count: number, make = message): Promise<void> {
  for (let n = 0; n < count; n += BATCH) {
    const batch = Array.from({ length: BATCH }, (_, offset) => make(n + offset));
    await memory.add(batch, { conversation: `chat ${n}` });
    // Or the limit would be met before the words had their vectors.
    await memory.idle();
  }
}

async function turn(memory: Memory, n: number): Promise<void> {
  await memory.context(question(n));
  await memory.add(messages(100_000 + n * 2, 2));
  await memory.idle();
}

const withEndpoint = async () => ({
  PURRSIST_EMBEDDER: "openai",
  PURRSIST_EMBEDDER_BASE_URL: await embeddingsEndpoint(),
  PURRSIST_EMBEDDER_MODEL: "words",
  PURRSIST_EMBEDDER_DIMENSIONS: DIMENSIONS,
});

const report = (what: string, figure: string) => console.log(`${what}: ${figure}`);
const question = (n: number) => message(n * 14).content;

async function manyUsers() {
  const worker = await start("many");
  report("Loading the model", `${worker.modelMs.toFixed(0)} ms`);
  const memories = await Promise.all(Array.from({ length: USERS }, (_, n) => worker.memory(`user ${n}`)));
  const times = await crowd(USERS * TURNS * 2, (n) => {
    const memory = memories[Math.floor(n / 2) % USERS]!;
    return n % 2 === 0 ? memory.context(question(n)) : memory.add(messages(n - 1, 2));
  });
  await crowd(USERS, async (n) => {
    await memories[n]!.idle();
    const stats = await memories[n]!.stats();
    const sent = Array.from({ length: TURNS }, (_, turn) => messages((turn * USERS + n) * 2, 2)).flat();
    // The model cannot read the chat's few lines of Chinese, so those may get no vector.
    const readable = sent.filter(({ content }) => !/\p{Script=Han}/u.test(content));
    if (stats.messages !== sent.length || stats.vectors < readable.length || stats.pending.embed > 0) {
      throw new Error(`User ${n} lost something.`);
    }
  });
  report(`${USERS} users, ${IN_FLIGHT} in flight`, `${times.length} requests, no error, ${spread(times)}`);

  const [alone, before] = [memories[0]!, await gauges(worker)];
  const turns = await repeated(64, (n) => turn(alone, n));
  const rows = ((await gauges(worker)).rowsWritten - before.rowsWritten) / turns.length;
  report("One turn alone, with its vectors", `${spread(turns)}, ${rows.toFixed(1)} rows written`);
  report("Peak with many small users", await worker.peak());
  await worker.kill();
}

/** The users take turns, so each is the one that has waited longest in the cache. */
async function activeUsers() {
  const vars = await withEndpoint();
  const filling = await start("active", vars);
  for (let n = 0; n < ACTIVE; n++) await fill(await filling.memory(`user ${n}`), 3000);
  report("Peak while their history is added", await filling.peak());
  await filling.kill();

  const worker = await start("active", vars);
  const memories = await Promise.all(Array.from({ length: ACTIVE }, (_, n) => worker.memory(`user ${n}`)));
  const alone = await repeated(ACTIVE, (n) => turn(memories.at(-1)!, n));
  const among = await repeated(ACTIVE * 2, (n) => turn(memories[n % ACTIVE]!, ACTIVE + n));
  report("A turn at 3,000 messages, alone", spread(alone));
  report(`The same among ${ACTIVE} active users`, spread(among));
  report("Peak with active users", await worker.peak());
  await worker.kill();
}

async function largeUsers() {
  const vars = await withEndpoint();
  let worker = await start("large", vars);
  const sizes = { largest: Infinity, "10,000": 10_000, a: 3000, b: 3000, c: 3000 };
  for (const [user, size] of Object.entries(sizes)) {
    const memory = await worker.memory(user);
    await fill(memory, size, size === Infinity ? longMessage : message).catch((error: unknown) => {
      if (size < Infinity || !(error instanceof MemoryError) || error.code !== "storage_full") throw error;
      report("Past the largest memory", `${error.code}: ${error.message}`);
    });
    await memory.idle();
    const stats = await memory.stats();
    if (size >= 10_000) report(`User "${user}"`, `${stats.messages} messages, ${stats.bytes} bytes`);
  }
  report("Peak while their history is added", await worker.peak());
  await worker.kill();

  worker = await start("large", vars);
  const users = [...Object.keys(sizes), ...Array.from({ length: USERS }, (_, n) => `user ${n}`)];
  const times = await crowd(users.length * 3, async (n) => {
    const user = users[n % users.length]!;
    const memory = await worker.memory(user);
    await memory.context(question(n));
    if (user !== "largest") await memory.add(messages(n * 2, 2));
  });
  report("Large and small users together", `${times.length} turns, no error, ${spread(times)}`);
  await crowd(users.length, async (n) => (await worker.memory(users[n]!)).idle());
  report("Peak with large and small users", await worker.peak());

  for (const user of ["10,000", "largest"]) {
    const cold: number[] = [];
    for (let round = 0; round < 3; round++) {
      await worker.kill();
      worker = await start("large", vars);
      await (await worker.memory("user 0")).search(question(0));
      const memory = await worker.memory(user);
      cold.push(await timed(() => memory.search(question(round))));
    }
    report(`User "${user}", cold open and search`, spread(cold));
    const memory = await worker.memory(user);
    report(`User "${user}", search`, spread(await repeated(50, (n) => memory.search(question(n)))));
  }
  await worker.kill();
}

const characters = messages(0, 1000).reduce((sum, { content }) => sum + content.length, 0) / 1000;
report("Machine", `${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]!.toFixed(1)}`);
report("A message", `${characters.toFixed(0)} characters`);
for (const [, measure] of chosen({ many: manyUsers, active: activeUsers, large: largeUsers }, positionals))
  await measure();
process.exit();
