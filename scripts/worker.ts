// npm run worker [-- --port 8787]: builds the package, puts the model in worker/assets, and runs worker/ on workerd.
import { randomBytes } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs, parseEnv } from "node:util";
import { modelFiles, modelFolder } from "./model.ts";
import { root, say, TaskFailed } from "./shell.ts";
import { build } from "./steps.ts";
import { bundleWorker, startWorkerd } from "./workerd.ts";

const { values } = parseArgs({
  options: { port: { type: "string", default: "8787" } },
});
if (!/^\d+$/.test(values.port)) throw new TaskFailed("--port takes a number.");

await build();
const assets = join(root, "worker/assets");
const model = await modelFolder();
for (const file of modelFiles) {
  const copy = join(assets, "purrsist-model", file);
  mkdirSync(dirname(copy), { recursive: true });
  copyFileSync(join(model, file), copy);
}

const secrets = join(root, "worker/.dev.vars");
if (!existsSync(secrets)) {
  writeFileSync(secrets, `PURRSIST_SECRET=${randomBytes(32).toString("hex")}\n`, { mode: 0o600 });
}
const folder = join(root, "worker/.purrsist");
const worker = await startWorkerd({
  bundle: await bundleWorker("worker/index.ts", join(folder, "bundle")),
  folder,
  assets,
  vars: { ...parseEnv(readFileSync(secrets, "utf8")) },
  port: Number(values.port),
  reach: ["local", "private", "public"],
});
say(`The Worker is at ${worker.url}. Its secret is in worker/.dev.vars, and its data in worker/.purrsist.`);
await worker.ended;
throw new TaskFailed("workerd stopped.");
