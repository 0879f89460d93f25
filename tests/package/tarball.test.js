// The tarball from `npm pack`, installed into empty projects.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { build, createServer, preview } from "vite";
import { launchChromium, newProfile, openTab } from "../support/browser.js";
import { run } from "../support/process.js";
import { modelFolder, root, temporaryFolder } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";

const project = temporaryFolder();
const write = (name, text) => writeFileSync(join(project, name), text);
let packed;

before(async () => {
  write("package.json", JSON.stringify({ name: "empty-project", private: true, type: "module" }));
  [packed] = JSON.parse(await run("npm", ["pack", "--json", "--ignore-scripts", "--pack-destination", project]));
  await run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", `./${packed.filename}`], {
    cwd: project,
  });
});

test("the tarball holds the build, the licences and the README, and nothing else", () => {
  const others = packed.files.map(({ path }) => path).filter((path) => !/^pkg\/(dist|wasm)\//.test(path));
  assert.deepEqual(others.toSorted(), ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "package.json"]);
});

test("the README's example prints what it says, in an empty Node project, and passes tsc --strict", async () => {
  const [, example] = /```js\n([^]+?)```/.exec(readFileSync(join(root, "README.md"), "utf8"));
  const promised = [...example.matchAll(/\/\/ → (.+)/g)].map(([, line]) => line);
  write("example.js", example);
  assert.deepEqual((await run(process.execPath, ["example.js"], { cwd: project })).trim().split("\n"), promised);

  write("typed.ts", `${example}\n// @ts-expect-error A misspelt option.\nawait memory.search("x", { limt: 1 });\n`);
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "typed.ts"];
  await run(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), ...flags], { cwd: project });
});

test("an empty Vite project with no configuration remembers across a reload", async (t) => {
  symlinkSync(modelFolder, join(project, "public"), "junction");
  write("index.html", '<!doctype html><link rel="icon" href="data:,"><script type="module" src="/main.js"></script>');
  write(
    "main.js",
    `import { openMemory } from "purrsist";
     window.opened = openMemory({ user: "alice", embedder: { url: "/" } });`,
  );
  const browser = await launchChromium();
  t.after(() => browser.close());

  async function remembers(t, server) {
    t.after(() => server.close());
    const page = await openTab(await newProfile(t, browser), server.resolvedUrls.local[0]);
    await page.evaluate(async (statement) => {
      const memory = await window.opened;
      await memory.add("The invoice is due on Friday.", { conversation: "work" });
      await memory.add(statement, { conversation: "home" });
      await memory.idle();
    }, STATEMENT);
    await page.reload();
    const { results } = await page.evaluate(async (question) => (await window.opened).search(question), PARAPHRASE);
    assert.equal(results[0].text, STATEMENT);
  }

  const address = { host: "127.0.0.1", port: 0 };
  const config = { root: project, configFile: false, logLevel: "warn", server: address, preview: address };
  await t.test("on the dev server", async (t) => remembers(t, await (await createServer(config)).listen()));
  await t.test("in the production build", async (t) => {
    await build(config);
    await remembers(t, await preview(config));
  });
});
