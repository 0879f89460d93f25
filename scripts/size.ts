// Holds the package to its download budget. It bundles `import "purrsist"` as an app's build would and
// counts every file that comes out, but for those that load on demand. Of the encoder's twins a page
// fetches one, so the smaller is left out.
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";
import { root, TaskFailed } from "./shell.ts";

const BUDGET_BYTES = 1_200_000;

/** What a page with the default model does not fetch. tests/browser/remember.test.js holds it to that. */
export const ON_DEMAND = /\b(graph|shards|importer|converted|inline-host)[-_.]/;

const kilobytes = (bytes: number) => `${(bytes / 1000).toFixed(1)} KB`;

export async function measureSize() {
  const bundle = await build({
    root,
    configFile: false,
    logLevel: "warn",
    build: {
      write: false,
      rolldownOptions: { input: join(root, "scripts/size-entry.ts"), preserveEntrySignatures: "strict" },
    },
  });
  const all = [bundle]
    .flat()
    .flatMap((result) => ("output" in result ? result.output : []))
    .map((file) => ({ name: file.fileName, bytes: gzipSync(file.type === "chunk" ? file.code : file.source).length }));
  const files = all.filter(({ name }) => !ON_DEMAND.test(name));
  const twins = files.filter(({ name }) => /encoder.*\.wasm$/.test(name)).map(({ bytes }) => bytes);
  const total = files.reduce((sum, file) => sum + file.bytes, 0) - (twins.length === 2 ? Math.min(...twins) : 0);
  return { files, total, onDemand: all.filter((file) => !files.includes(file)) };
}

export async function checkSize(): Promise<void> {
  const { files, total, onDemand } = await measureSize();
  for (const { name, bytes } of files) console.log(`${kilobytes(bytes).padStart(10)}  ${name}`);
  console.log(`${kilobytes(total).padStart(10)}  in all, gzip, of a budget of ${kilobytes(BUDGET_BYTES)}`);
  for (const { name, bytes } of onDemand) console.log(`${kilobytes(bytes).padStart(10)}  ${name}, on demand`);

  for (const module of ["engine", "encoder"]) {
    if (!files.some(({ name }) => name.includes(module) && name.endsWith(".wasm"))) {
      throw new TaskFailed(`The bundle lacks the ${module} module, so its size says nothing.`);
    }
  }
  if (files.some(({ name }) => name.includes("ort_bg"))) {
    throw new TaskFailed("The bundle holds the module of purrsist/ort, which only that entry may load.");
  }
  if (total > BUDGET_BYTES) throw new TaskFailed(`A page loads ${kilobytes(total - BUDGET_BYTES)} over its budget.`);
}
