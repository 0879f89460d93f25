// The tarball in the production build of a Next.js app.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { backlog } from "../support/backlog.js";
import { launchChromium } from "../support/browser.js";
import { script } from "../support/setup.js";
import { sealSegment } from "../support/store-segment.js";
import { embedOne, EVERY_ENTRY, hostConvertedModel, loadsOnDemandInPage } from "./on-demand.js";
import { CLIPPING, OPEN_IN_PAGE, Project, remembersInPage, remembersOnServer } from "./project.js";

const NEXT = "node_modules/next/dist/bin/next";

const APP = {
  // Unless told not to, a build asks the network for newer versions of Next.js.
  "next.config.js": "export default { experimental: { agentUpgrade: false } };",
  "app/layout.js": "export default function Layout({ children }) { return <html><body>{children}</body></html>; }",
  "app/entries.js": EVERY_ENTRY,
  "app/page.js": `"use client";
    import { openMemory } from "purrsist";
    import { useEffect } from "react";
    import { entries } from "./entries.js";

    export default function Page() {
      useEffect(() => { window.entries = entries; ${OPEN_IN_PAGE} }, []);
      return <p>Rendered on the server</p>;
    }`,
  "app/memory/route.js": `import { openMemory } from "purrsist";

    export async function POST(request) {
      const { add, search } = await request.json();
      const memory = await openMemory({ user: "alice", embedder: { path: "public/model" } });
      try {
        if (search) return Response.json(await memory.search(search));
        await memory.add(add, { conversation: add });
        await memory.idle();
        return Response.json({});
      } finally {
        await memory.close();
      }
    }`,
  "app/on-demand/route.js": `import { entries } from "../entries.js";

    const tasks = { ${[embedOne, sealSegment, importFile, embedInPool].map((task) => `${task.name}: ${task}`)} };

    export async function POST(request) {
      const { task, input } = await request.json();
      return Response.json(await tasks[task](entries[0], input));
    }`,
};

async function importFile({ openMemory }, text) {
  const memory = await openMemory({ storage: "memory", embedder: false });
  await memory.import(text);
  return (await memory.search("clever")).results.length;
}

/** Gives the size of the first vector that another thread sends. */
async function embedInPool({ openMemory }, messages) {
  const fromPool = new Promise((resolve, reject) =>
    process.once("worker", (worker) =>
      worker.on("error", reject).on("message", ({ result }) => result instanceof Uint8Array && resolve(result.length)),
    ),
  );
  const memory = await openMemory({ storage: "memory", embedder: { path: "public/model" }, embeddingWorkers: 1 });
  await memory.add(messages);
  const withoutPool = memory.idle().then(() => 0);
  return Promise.race([fromPool, withoutPool]).finally(() => memory.close());
}

test("a Next.js app remembers", async (t) => {
  const project = new Project();
  await project.installTarball();
  // Copies, because Turbopack follows no link out of the project.
  const tools = await (await script("clients")).packageTools();
  const copy = { recursive: true, force: false, verbatimSymlinks: true };
  cpSync(join(tools, "node_modules"), join(project.folder, "node_modules"), copy);
  await project.hostModel("public/model");
  await hostConvertedModel(project, "public/converted");
  project.write(APP);
  project.env = { ...project.env, NEXT_TELEMETRY_DISABLED: "1" };

  const log = await project.run("sh", ["-c", `node ${NEXT} build 2>&1`]).catch((error) => assert.fail(error.stdout));
  const start = (t) => project.serve(t, process.execPath, [NEXT, "start", "--hostname", "127.0.0.1", "--port", "0"]);

  await t.test("with no warning from its build", () => assert.doesNotMatch(log, /warning/i));

  await t.test("in a client component, which the server renders too", async (t) => {
    const { url } = await start(t);
    assert.match(await (await fetch(url)).text(), /<p>Rendered on the server<\/p>/);
    const browser = await launchChromium();
    await t.test("across a reload", (t) => remembersInPage(t, browser, url));
    await t.test("and loads on demand", (t) => loadsOnDemandInPage(t, browser, url));
    await browser.close();
  });

  await t.test("in a route handler, across a restart", (t) => remembersOnServer(() => start(t), "/memory"));

  await t.test("in a route handler that loads on demand", async (t) => {
    const server = await start(t);
    const gives = (task, input, expected) => async () =>
      assert.equal(await server.post("/on-demand", { task: task.name, input }), expected);
    await t.test("the importer", gives(importFile, CLIPPING, 1));
    await t.test("a converted model", gives(embedOne, { path: "public/converted" }, 0));
    await t.test("the thread that builds a graph", gives(sealSegment, undefined, 1));
    await t.test("the threads that embed a backlog", gives(embedInPool, backlog(2000), 384 * 4));
  });
});
