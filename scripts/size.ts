// Holds the package to its download budget. It bundles `import "purrsist"` as an app's build would and
// counts every file that comes out, so one that loads lazily counts too. Of the encoder's twins a page
// fetches one, so the smaller is left out.
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";
import { root, TaskFailed } from "./shell.ts";

const BUDGET_BYTES = 600_000;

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
  const files = [bundle]
    .flat()
    .flatMap((result) => ("output" in result ? result.output : []))
    .map((file) => ({ name: file.fileName, bytes: gzipSync(file.type === "chunk" ? file.code : file.source).length }));
  const twins = files.filter(({ name }) => /encoder.*\.wasm$/.test(name)).map(({ bytes }) => bytes);
  const total = files.reduce((sum, file) => sum + file.bytes, 0) - (twins.length === 2 ? Math.min(...twins) : 0);
  return { files, total };
}

export async function checkSize(): Promise<void> {
  const { files, total } = await measureSize();
  for (const { name, bytes } of files) console.log(`${kilobytes(bytes).padStart(10)}  ${name}`);
  console.log(`${kilobytes(total).padStart(10)}  in all, gzip, of a budget of ${kilobytes(BUDGET_BYTES)}`);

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
