// What syncing and encryption cost, each beside the same work without them, in one run.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { generateKey, type Memory, openMemory, type OpenOptions } from "../pkg/dist/node.js";
import { signToken } from "../pkg/dist/token.js";
import { modelFolder } from "../scripts/model.ts";
import { root } from "../scripts/shell.ts";

const [MESSAGES, ROUNDS] = [10_000, 5];
const scratch = mkdtempSync(join(tmpdir(), "purrsist-bench-"));
const folder = () => ({ path: mkdtempSync(join(scratch, "store-")) });
const [key, secret] = [await generateKey(), randomBytes(32).toString("hex")];

const sentences = ["en-full", "en-chats-full", "en-long"].flatMap((name) =>
  readFileSync(join(root, `bench/labelled/sentences/${name}.tsv`), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split("\t").at(-1)!),
);
const textOf = (n: number) => [1, 7, 31].map((step) => sentences[(n * step + step) % sentences.length]).join(" ");

async function fill(memory: Memory, from: number, to: number): Promise<void> {
  for (let first = from; first < to; first += 100) {
    const messages = Array.from({ length: 100 }, (_, n) => ({ content: textOf(first + n) }));
    await memory.add(messages, { conversation: `chat ${first}` });
  }
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** The two take turns. Prints their median times, and the ratio. */
async function compare(name: string, rounds: number, ...sides: ((round: number) => Promise<number>)[]) {
  const times: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? [1, 0] : [0, 1]) times[side]!.push(await sides[side]!(round));
  }
  const [ours, peer] = times.map(median) as [number, number];
  console.log(`${name}: ${ours.toFixed(2)} ms against ${peer.toFixed(2)} ms, ${(ours / peer).toFixed(2)}x`);
}

/** A way to the relay that counts all bytes in both directions, HTTP's own included. */
async function meter(port: number) {
  const line = { url: "", bytes: 0 };
  const proxy = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) socket.on("data", ({ length }) => (line.bytes += length)).on("error", () => {});
    near.pipe(far).pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return Object.assign(line, { url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
}

async function syncing(url: string): Promise<void> {
  const token = await signToken({ secret, user: "alice" });
  const device = (address: string) =>
    openMemory({ storage: folder(), embedder: false, key, sync: { url: address, token } });
  const lines = [await meter(Number(new URL(url).port)), await meter(Number(new URL(url).port))];
  const [sender, receiver] = [await device(lines[0]!.url), await device(lines[1]!.url)];
  for (const [from, to] of [
    [0, 100],
    [100, MESSAGES],
  ] as const) {
    await fill(sender, from, to);
    await sender.sync();
    await receiver.sync();
    await sleep(2500);
    const [before, text] = [lines.map(({ bytes }) => bytes), textOf(to)];
    await sender.add(text, { conversation: "chat 0" });
    await sleep(2500);
    const [sent, received] = lines.map(({ bytes }, n) => bytes - before[n]! - Buffer.byteLength(text));
    console.log(`One message among ${to}: ${sent} bytes beyond its text for the sender, ${received} for a receiver`);
  }
  const file = await new Response(sender.export()).text();
  await Promise.all([sender.close(), receiver.close()]);

  const untilFound = async (open: () => Promise<Memory>, fetch: (memory: Memory) => Promise<unknown>) => {
    let memory!: Memory;
    const ms = await timed(async () => {
      await fetch((memory = await open()));
      await memory.search(textOf(MESSAGES - 1));
    });
    if ((await memory.stats()).messages < MESSAGES) throw new Error("Messages are missing.");
    await memory.close({ abort: true });
    return ms;
  };
  await compare(
    "A new device, against an import with no key",
    ROUNDS,
    () =>
      untilFound(
        () => device(url),
        (memory) => memory.sync(),
      ),
    () =>
      untilFound(
        () => openMemory({ storage: folder(), embedder: false }),
        (memory) => memory.import(file),
      ),
  );
}

async function encryption(): Promise<void> {
  const embedder = { path: await modelFolder() };
  const sides: OpenOptions[] = [
    { storage: folder(), embedder, key },
    { storage: folder(), embedder },
  ];
  const plain = await openMemory(sides[1]);
  await fill(plain, 0, MESSAGES);
  await plain.idle();
  await plain.close();
  cpSync((sides[1]!.storage as { path: string }).path, (sides[0]!.storage as { path: string }).path, {
    recursive: true,
  });
  const first = await timed(async () => (await openMemory(sides[0])).close());
  console.log(`Encrypting the store: ${first.toFixed(0)} ms`);

  const opening = (options: OpenOptions) => async () => {
    let memory!: Memory;
    const ms = await timed(async () => (memory = await openMemory({ ...options, embedder: false })));
    return memory.close().then(() => ms);
  };
  await compare("Encrypted: open", 4 * ROUNDS + 1, ...sides.map(opening));
  const memories = await Promise.all(sides.map((options) => openMemory(options)));
  await Promise.all(memories.map((memory) => memory.idle()));
  await compare(
    "Encrypted: search",
    201,
    ...memories.map((memory) => (n: number) => timed(() => memory.search(sentences[n]!))),
  );
  const adding = (memory: Memory) => async (n: number) => {
    await memory.idle();
    return timed(() => memory.add(textOf(n), { conversation: "new" })).finally(() => memory.idle());
  };
  await compare("Encrypted: add", 201, ...memories.map(adding));
}

const args = [join(root, "pkg/dist/cli/main.js"), "serve", "--quiet", "--port", "0", "--storage", folder().path];
const server = spawn(process.execPath, args, {
  env: { PURRSIST_SECRET: secret },
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  const [url] = (await once(createInterface(server.stdout), "line")) as [string];
  if (!process.argv.includes("encryption")) await syncing(url);
  if (!process.argv.includes("sync")) await encryption();
} finally {
  server.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true });
}
process.exit();
