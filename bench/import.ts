// node --import tsx bench/import.ts [megabytes…]: imports a generated ChatGPT export of each size, in a process of
// its own and into SQLite, and reports the time and the peak memory.
import { execFileSync } from "node:child_process";
import { createReadStream, createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { openMemory } from "../pkg/dist/node.js";
import { initSync as engine } from "../pkg/wasm/engine.js";
import { initSync as importer } from "../pkg/wasm/importer.js";

interface Exports {
  longExport(this: void, bytes: number): AsyncIterable<Uint8Array>;
  markerOf(this: void, n: number): string;
}

const { longExport, markerOf } = (await import(
  new URL("../tests/support/exports.js", import.meta.url).href
)) as Exports;
const megabytes = (bytes: number) => Math.round(bytes / 1e6);

async function measure(folder: string): Promise<object> {
  // It embeds no passage, so the figures are the import's alone and the search has only keywords.
  const embed = async (texts: string[], options?: { kind: string }) =>
    options?.kind === "query" ? texts.map(() => new Float32Array(384).fill(1)) : new Promise<never>(() => {});
  const embedder = { id: "stalled", dimensions: 384, embed };
  const memory = await openMemory({ storage: { path: folder }, embedder });
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  const { imported } = await memory.import(createReadStream(join(folder, "conversations.json")));
  const [seconds, { user, system }] = [(performance.now() - began) / 1000, process.cpuUsage(cpu)];
  const peak = process.resourceUsage().maxRSS * 1024;
  const marker = markerOf(imported / 20 - 1);
  const { results } = await memory.search(marker);
  return {
    messages: imported,
    seconds: Number(seconds.toFixed(1)),
    "CPU seconds": Number(((user + system) / 1e6).toFixed(1)),
    "peak MB": megabytes(peak),
    // A module that is loaded already needs no argument.
    "parser MB": megabytes(importer(undefined!).memory.buffer.byteLength),
    "index MB": megabytes(engine(undefined!).memory.buffer.byteLength),
    "vectors pending": (await memory.stats()).pending.embed,
    "last chat found": results[0]?.text.includes(marker),
  };
}

const args = process.argv.slice(2);
if (args[0] === "--measure") {
  console.log(JSON.stringify(await measure(args[1]!)));
  process.exit();
}
const rows: Record<string, object> = {};
for (const size of args.length > 0 ? args : ["2", "200"]) {
  const folder = mkdtempSync(join(tmpdir(), "purrsist-import-"));
  try {
    await pipeline(longExport(Number(size) * 1e6), createWriteStream(join(folder, "conversations.json")));
    const command = [...process.execArgv, process.argv[1]!, "--measure", folder];
    rows[`${size} MB`] = JSON.parse(execFileSync(process.execPath, command, { encoding: "utf8" })) as object;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
console.table(rows);
