// The real worker/ on real workerd, or with PURRSIST_TEST_SERVER=node, `purrsist serve` in its place.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { tsImport } from "tsx/esm/api";
import { CLI } from "./cli.js";
import { modelFolder, temporaryFolder } from "./setup.js";

const { bundleWorker, startWorkerd } = await tsImport("../../scripts/workerd.ts", import.meta.url);

export const SECRET = "a secret for tests, 0123456789abcdef";

const bundles = new Map();

const inNode = process.env.PURRSIST_TEST_SERVER === "node";

/** The options of a test of wrong settings, with which `purrsist serve` does not even start. */
export const onWorkerd = { skip: inNode && "needs workerd" };

/** Starts `purrsist serve`, and takes what `startWorker` does. */
export async function startServer({ vars, model = false, folder = temporaryFolder(), port = 0 } = {}) {
  const all = Object.entries({ PURRSIST_SECRET: SECRET, PURRSIST_EMBEDDER: model ? modelFolder : "none", ...vars });
  const given = all.map(([name, value]) => [name, typeof value === "object" ? JSON.stringify(value) : value]);
  const child = spawn(process.execPath, [CLI, "serve", "--quiet", "--port", `${port}`, "--storage", folder], {
    env: { ...process.env, ...Object.fromEntries(given) },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [ended, kill] = [once(child, "exit"), () => child.kill("SIGKILL")];
  process.on("exit", kill);
  const stop = async () => void (process.off("exit", kill), kill(), await ended);
  for await (const url of createInterface(child.stdout)) return { url, folder, secret: SECRET, stop, child, ended };
  throw new Error("purrsist serve did not start. It gave its reason above.");
}

/**
 * Starts the Worker with `SECRET`, and searches by keywords alone unless `model` is set. A variable that is
 * `undefined` is not set. Pass an earlier worker's `folder` to start with its storage, and an `entry` to run a
 * Worker of the test's own, whose further Durable Object classes are `objects`. `folders` are further assets, by name.
 */
export async function startWorker(options = {}) {
  if (inNode && !options.entry) return startServer(options);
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
