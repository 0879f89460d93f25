// The tarball in an app's own Worker, bundled by wrangler and run on local workerd.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connectMemory } from "purrsist";
import { root, script, temporaryFolder } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";
import { SECRET } from "../support/workerd.js";
import { Project, remembersOnServer } from "./project.js";

const WORKER = `import { getMemory } from "purrsist/cloudflare";

  export { PurrsistDirectory, PurrsistMemory } from "purrsist/cloudflare";

  export default {
    async fetch(request, env) {
      const { add, search } = await request.json();
      const memory = getMemory(env, "alice");
      if (search) return Response.json(await memory.search(search));
      await memory.add(add, { conversation: add });
      await memory.idle();
      return Response.json({});
    },
  };`;

/** No telemetry, and no calls to Cloudflare. The banner is what looks for a newer version. */
const OFFLINE = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
};

const ADDRESS = ["--ip", "127.0.0.1", "--port", "0", "--inspector-port", "0"];
const DEV = [join(root, "node_modules/wrangler/bin/wrangler.js"), "dev", "--local", ...ADDRESS];

test("a Worker under wrangler dev remembers across a restart", async (t) => {
  const project = new Project();
  await project.installTarball();
  const { compatibility_date, assets, durable_objects, migrations } = (await script("workerd")).workerConfig;
  const config = { name: "app", main: "worker.js", compatibility_date, assets, durable_objects, migrations };
  project.write({ "worker.js": WORKER, "wrangler.json": JSON.stringify(config) });
  await project.hostModel(join(assets.directory, "purrsist-model"));
  project.env = { ...project.env, ...OFFLINE, XDG_CONFIG_HOME: temporaryFolder() };

  const node = await (await script("clients")).nodeOfVersion(22);
  const start = () => project.serve(t, node, DEV);
  await remembersOnServer(start, "/");
});

test("the package's own Worker runs from a copy of its folder", async (t) => {
  const project = new Project();
  await project.installTarball();
  const folder = join(project.folder, "worker");
  cpSync(join(project.folder, "node_modules/purrsist/worker"), folder, { recursive: true });
  project.write({ "worker/.dev.vars": `PURRSIST_SECRET="${SECRET}"` });
  project.env = { ...project.env, ...OFFLINE, XDG_CONFIG_HOME: temporaryFolder() };
  const node = await (await script("clients")).nodeOfVersion(22);
  const { url } = await project.serve(t, node, [...DEV, "--cwd", folder]);
  const memory = await connectMemory({ url, token: SECRET, user: "alice" });
  await memory.add(STATEMENT);
  await memory.idle();
  assert.equal((await memory.nearest(PARAPHRASE)).length, 1);
});
