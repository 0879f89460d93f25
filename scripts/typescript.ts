// The step that makes pkg/dist: tsc's output, with the libraries bundled in, so that an app installs none of them.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build as bundle } from "esbuild";
import { filesUnder, type Step } from "./outputs.ts";
import { root, runPackage, TaskFailed } from "./shell.ts";

const SOURCE = join(root, "pkg/src");

/** Each becomes one file that imports nothing but Node's own modules. Returns the files that went into them. */
async function bundleEach(entryPoints: string[], outdir: string): Promise<string[]> {
  const { metafile } = await bundle({
    entryPoints,
    outdir,
    outbase: SOURCE,
    absWorkingDir: root,
    bundle: true,
    platform: "neutral",
    target: "es2022",
    // With this, MCP's server takes a validator that needs neither Node nor `eval`, so it also runs in a Worker.
    conditions: ["browser"],
    mainFields: ["module", "main"],
    external: ["node:*"],
    loader: { ".css": "text" },
    charset: "utf8",
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

function licencesOf(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const licences = [...folders].toSorted().map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new TaskFailed(`${folder} has no licence file, so it cannot be bundled.`);
    return `# ${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(root, folder, file), "utf8")}`;
  });
  return licences.join("\n\n");
}

export function typeScript(quick: boolean): Step {
  return {
    name: "ts",
    inputs: [
      "pkg/src",
      "pkg/wasm",
      "scripts/typescript.ts",
      "tsconfig.base.json",
      "tsconfig.build.json",
      "package-lock.json",
    ],
    folder: "pkg/dist",
    variants: [quick ? "unchecked" : "checked", "checked"],
    async make(staging) {
      const args = ["-p", "tsconfig.build.json", "--outDir", staging];
      await runPackage("typescript/bin/tsc", quick ? [...args, "--noCheck"] : args);
      for (const file of filesUnder(join(staging, "inspector"))) if (file.endsWith(".js")) rmSync(file);
      const entries = [...filesUnder(join(SOURCE, "libraries")), join(SOURCE, "inspector/index.ts")];
      writeFileSync(join(staging, "libraries/LICENSES.md"), licencesOf(await bundleEach(entries, staging)));
    },
  };
}
