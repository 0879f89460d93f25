// The real worker/ on real workerd.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { tsImport } from "tsx/esm/api";
import { modelFolder, temporaryFolder } from "./setup.js";

const { bundleWorker, startWorkerd } = await tsImport("../../scripts/workerd.ts", import.meta.url);

export const SECRET = "a secret for tests, 0123456789abcdef";

const bundles = new Map();

/**
 * Starts the Worker with `SECRET`, and searches by keywords alone unless `model` is set. A variable that is
 * `undefined` is not set. Pass an earlier worker's `folder` to start with its storage, and an `entry` to run a
 * Worker of the test's own, whose further Durable Object classes are `objects`. `folders` are further assets, by name.
 */
export async function startWorker(options = {}) {
  const {
    vars,
    model = false,
    folders = {},
    folder = temporaryFolder(),
    entry = "worker/index.ts",
    ...others
  } = options;
  if (!bundles.has(entry)) bundles.set(entry, bundleWorker(entry, temporaryFolder()));
  const assets = temporaryFolder();
  if (model) symlinkSync(modelFolder, join(assets, "purrsist-model"), "junction");
  for (const [name, path] of Object.entries(folders)) symlinkSync(path, join(assets, name), "junction");
  const worker = await startWorkerd({
    ...others,
    bundle: await bundles.get(entry),
    folder,
    assets,
    reach: ["local"],
    vars: { PURRSIST_SECRET: SECRET, PURRSIST_EMBEDDER: model ? undefined : "none", ...vars },
  });
  return { ...worker, folder, secret: SECRET, stop: worker.kill };
}
