// The tarball in the production build of a Next.js app.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launchChromium } from "../support/browser.js";
import { script } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";
import { DISTRACTION, OPEN_IN_PAGE, Project, remembersInPage } from "./project.js";

const NEXT = "node_modules/next/dist/bin/next";

const APP = {
  // Unless told not to, a build asks the network for newer versions of Next.js.
  "next.config.js": "export default { experimental: { agentUpgrade: false } };",
  "app/layout.js": "export default function Layout({ children }) { return <html><body>{children}</body></html>; }",
  "app/page.js": `"use client";
    import { openMemory } from "purrsist";
    import { useEffect } from "react";

    export default function Page() {
      useEffect(() => { ${OPEN_IN_PAGE} }, []);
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
};

test("a Next.js app remembers", async (t) => {
  const project = new Project();
  await project.installTarball();
  // Copies, because Turbopack follows no link out of the project.
  const tools = await (await script("clients")).packageTools();
  const copy = { recursive: true, force: false, verbatimSymlinks: true };
  cpSync(join(tools, "node_modules"), join(project.folder, "node_modules"), copy);
  await project.hostModel("public/model");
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
    await browser.close();
  });

  await t.test("in a route handler, across a restart", async (t) => {
    async function post(server, body) {
      const response = await fetch(`${server.url}/memory`, { method: "POST", body: JSON.stringify(body) });
      assert.equal(response.status, 200, server.log());
      return response.json();
    }
    const first = await start(t);
    for (const add of [STATEMENT, DISTRACTION]) await post(first, { add });
    await first.stop();
    const { results } = await post(await start(t), { search: PARAPHRASE });
    assert.equal(results[0].text, STATEMENT);
  });
});
