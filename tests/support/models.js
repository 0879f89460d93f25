// Converted models for tests. Each is made once, by the command that users run, and kept in the project's cache.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { hubSource } from "../../pkg/dist/model/convert/source.js";
import { writeFile } from "../../pkg/dist/model/convert/write.js";
import { MULTILINGUAL } from "../../pkg/dist/model/multilingual.js";
import { run } from "./process.js";
import { files, listen } from "./server.js";
import { root } from "./setup.js";

export const CLI = join(root, "pkg/dist/cli/main.js");

export const E5 = { repository: "intfloat/e5-small-v2", revision: "ffb93f3bd4047442299a41ebb6fa998a38507c52" };

/** Laid out like the hub, so that a test's server can stand in for it. */
export const hubFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "purrsist/test-models");

/** A change to the converter has the models converted again. */
const converter = readdirSync(join(root, "pkg/src/model/convert"))
  .reduce((hash, name) => hash.update(readFileSync(join(root, "pkg/src/model/convert", name))), createHash("sha256"))
  .digest("hex")
  .slice(0, 8);

/** Runs `make` unless the folder has the file that it writes last. Other processes wait. */
async function once(folder, last, make) {
  if (existsSync(join(folder, last))) return folder;
  mkdirSync(folder, { recursive: true });
  const release = await lock(folder, { stale: 60_000, retries: { forever: true, minTimeout: 250, maxTimeout: 1000 } });
  try {
    if (!existsSync(join(folder, last))) await make();
    return folder;
  } finally {
    await release();
  }
}

/** A model's published files. */
export function publishedFolder(model = MULTILINGUAL) {
  const folder = join(hubFolder, model.repository, "resolve", model.revision);
  return once(folder, "model.safetensors", async () => {
    const source = hubSource(model, {});
    for (const name of Object.keys(MULTILINGUAL.hashes)) await writeFile(folder, { name }, source.read(name));
  });
}

function converted(name, model, args) {
  const folder = join(hubFolder, "converted", name, converter);
  return once(folder, "purrsist-model.json", async () => {
    const older = readdirSync(join(folder, "..")).filter((other) => !other.startsWith(converter));
    for (const other of older) rmSync(join(folder, "..", other), { recursive: true, force: true });
    await publishedFolder(model);
    const hub = await listen(files({ "/": hubFolder }));
    const env = { ...process.env, HF_ENDPOINT: hub.url };
    await run(process.execPath, [CLI, "model", ...args, "--out", folder], { env }).finally(hub.close);
  });
}

/** The multilingual model: whole, or cut to scripts such as `["han", "latin"]` or `"han,latin"`. */
export async function multilingualFolder(scripts) {
  const list = scripts && String(scripts).split(",").toSorted().join();
  return converted(list ?? "whole", MULTILINGUAL, ["multilingual", ...(list ? ["--scripts", list] : [])]);
}

export async function e5Folder() {
  return converted("e5", E5, [`${E5.repository}@${E5.revision}`]);
}
