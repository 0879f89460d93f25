// The tarball from `npm pack`, in an empty project that has no Rust. The named-*.test.js files try slower tools.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { build, createServer, preview } from "vite";
import { launchChromium } from "../support/browser.js";
import { files, listen } from "../support/server.js";
import { modelFolder, root, temporaryFolder } from "../support/setup.js";
import { STATEMENT } from "../support/story.js";
import { OPEN_IN_PAGE, pageWith, Project, remembersInNode, remembersInPage } from "./project.js";

const project = new Project();
let packed, browser;

before(async () => {
  packed = await project.installTarball();
  browser = await launchChromium();
});
after(() => browser?.close());

test("the tarball holds the build, the manual and the Worker, and nothing else", () => {
  const others = packed.files
    .map(({ path }) => path)
    .filter((path) => !/^pkg\/(dist|wasm)\/|^docs\/.*\.md$/.test(path));
  const expected = "CHANGELOG.md LICENSE-APACHE LICENSE-MIT README.md package.json worker/README.md worker/index.ts";
  assert.deepEqual(others.toSorted(), [...expected.split(" "), "worker/wrangler.jsonc"]);
  assert.ok(packed.files.some(({ path }) => path === "docs/guides/chat.md"));
});

test("installing it brings SQLite alone, and has no script to run or approve", () => {
  const read = (file) => JSON.parse(readFileSync(join(project.folder, file), "utf8"));
  const installed = Object.entries(read("node_modules/.package-lock.json").packages);
  const others = installed.filter(([path]) => !/libsql|@neon-rs|detect-libc/.test(path)).map(([path]) => path);
  assert.deepEqual(others, ["node_modules/purrsist"]);
  assert.ok(installed.every(([, { hasInstallScript }]) => !hasInstallScript));
  assert.equal(read("node_modules/purrsist/package.json").scripts.prepare, undefined);
});

test("the README's example prints what it says, in an empty Node project, and passes tsc --strict", async () => {
  const [, example] = /```js\n([^]+?)```/.exec(readFileSync(join(root, "README.md"), "utf8"));
  const promised = [...example.matchAll(/\/\/ → (.+)/g)].map(([, line]) => line);
  project.write({
    "example.js": example,
    "typed.ts": `${example}\n// @ts-expect-error A misspelt option.\nawait memory.search("x", { limt: 1 });\n`,
  });
  assert.deepEqual((await project.run(process.execPath, ["example.js"])).trim().split("\n"), promised);

  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "typed.ts"];
  await project.run(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), ...flags]);
});

test("a Node program remembers what an earlier one added", () => remembersInNode(project));

test("npx purrsist finds what it added", async () => {
  const env = { ...project.env, PURRSIST_EMBEDDER: "none", PURRSIST_STORAGE: temporaryFolder() };
  const purrsist = (...args) => project.run("npx", ["--offline", "--no", "purrsist", ...args], { env });
  await purrsist("add", STATEMENT);
  assert.ok((await purrsist("search", "sofa")).includes(STATEMENT));
});

test("importing any entry while rendering on a server starts nothing, writes nothing and sets no global", async () => {
  const installed = join(project.folder, "node_modules/purrsist");
  const { exports } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  // Node's own entries, and those for pages, which a bundler may choose for the server too. The frameworks are not installed.
  const entries = Object.entries(exports)
    .filter(([name]) => !/cloudflare|package.json|react|langchain|openai-agents/.test(name))
    .flatMap(([, { node, default: page }]) => (node ? [node, page] : [page]));
  project.write({
    "render.js": `const globals = new Set(Reflect.ownKeys(globalThis));
      for (const name of ["fetch", "setTimeout", "setInterval"]) globalThis[name] = () => process.exit(1);
      for (const entry of process.argv.slice(2)) await import("./node_modules/purrsist/" + entry);
      console.log(JSON.stringify(Reflect.ownKeys(globalThis).filter((name) => !globals.has(name)).map(String)));`,
  });
  // Under its permission model, Node refuses to write a file or to start a thread or a process.
  const permission = process.allowedNodeEnvironmentFlags.has("--permission") ? "permission" : "experimental-permission";
  const flags = [`--${permission}`, "--allow-fs-read=*"];
  assert.deepEqual(JSON.parse(await project.run(process.execPath, [...flags, "render.js", ...entries])), []);
});

test("a page with no bundler remembers across a reload, under the manual's Content-Security-Policy", async (t) => {
  let policy;
  async function remembersWith(t, address) {
    const allowed = `'self' ${address}`;
    policy = `default-src 'none'; script-src ${allowed} 'wasm-unsafe-eval' 'nonce-page'; connect-src ${allowed};
      worker-src ${allowed} ${address && "blob:"}; img-src data:`.replace("\n", "");
    const imports = { purrsist: `${address}/node_modules/purrsist/pkg/dist/index.js` };
    project.write({
      "plain.html": pageWith(`<script type="importmap" nonce="page">${JSON.stringify({ imports })}</script>
        <script type="module" nonce="page">import { openMemory } from "purrsist"; ${OPEN_IN_PAGE}</script>`),
    });
    await remembersInPage(t, browser, `${site.url}/plain.html`);
  }

  const serve = files({ "/model/": modelFolder, "/": project.folder });
  const site = await listen((request, response) =>
    serve(request, response.setHeader("content-security-policy", policy)),
  );
  const cdn = await listen((request, response) =>
    serve(request, response.setHeader("access-control-allow-origin", "*")),
  );
  t.after(() => Promise.all([site.close(), cdn.close()]));
  await t.test("with the package on its own site", (t) => remembersWith(t, ""));
  await t.test("with the package on another origin", (t) => remembersWith(t, cdn.url));
});

test("an empty Vite project with no configuration remembers across a reload", async (t) => {
  await project.hostModel("public/model");
  project.write({
    "index.html": pageWith('<script type="module" src="/main.js"></script>'),
    "main.js": `import { openMemory } from "purrsist"; ${OPEN_IN_PAGE}`,
  });

  async function remembersOn(t, server) {
    t.after(() => server.close());
    await remembersInPage(t, browser, server.resolvedUrls.local[0]);
  }

  const address = { host: "127.0.0.1", port: 0 };
  const config = { root: project.folder, configFile: false, logLevel: "warn", server: address, preview: address };
  await t.test("on the dev server", async (t) => remembersOn(t, await (await createServer(config)).listen()));
  await t.test("in the production build", async (t) => {
    await build(config);
    await remembersOn(t, await preview(config));
  });
});
