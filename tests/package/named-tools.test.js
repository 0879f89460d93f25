// The tarball under other people's linters, webpack and each version of Node.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { before, test } from "node:test";
import { promisify } from "node:util";
import { launchChromium } from "../support/browser.js";
import { files, listen } from "../support/server.js";
import { modelFolder, script } from "../support/setup.js";
import { EVERY_ENTRY, hostConvertedModel, loadsOnDemandInPage } from "./on-demand.js";
import { OPEN_IN_PAGE, pageWith, Project, remembersInNode, remembersInPage } from "./project.js";

const { nodeOfVersion, packageTools } = await script("clients");
const tools = await packageTools();
const project = new Project();
let tarball;

before(async () => {
  tarball = (await project.installTarball()).filename;
});

/** These tools give their findings on stdout, which a failure's message would leave out. */
const lint = (tool, ...args) =>
  project.run(join(tools, "node_modules/.bin", tool), args).catch((error) => assert.fail(error.stdout + error.stderr));

test("publint has nothing to say", async () => {
  assert.match(await lint("publint", "run", tarball, "--strict"), /All good/);
});

test("the types are right for every way to resolve an ES module", async () => {
  await lint("attw", tarball, "--profile", "esm-only", "--no-definitely-typed");
});

for (const major of [20, 22]) {
  test(`Node ${major} remembers`, async () => remembersInNode(project, await nodeOfVersion(major)));
}

test("webpack with no configuration builds a page that remembers, and warns of nothing but size", async (t) => {
  project.write({
    "src/entries.js": EVERY_ENTRY,
    "src/index.js": `import { openMemory } from "purrsist";
      import { entries } from "./entries.js";
      window.entries = entries;
      ${OPEN_IN_PAGE}`,
    "dist/index.html": pageWith('<script src="main.js"></script>'),
  });
  const dist = join(project.folder, "dist");
  const webpack = promisify(createRequire(join(tools, "package.json"))("webpack"));
  const stats = await webpack({ mode: "production", context: project.folder, output: { path: dist } });
  const { errors, warnings } = stats.toJson("errors-warnings");
  const complaints = [...errors, ...warnings].map(({ message }) => message);
  assert.deepEqual(
    complaints.filter((message) => !/^(asset size limit|webpack performance)/.test(message)),
    [],
  );

  await hostConvertedModel(project, "converted");
  const site = await listen(files({ "/model/": modelFolder, "/app/": dist, "/": project.folder }));
  t.after(() => site.close());
  const browser = await launchChromium();
  await t.test("under a sub-path", (t) => remembersInPage(t, browser, `${site.url}/app/`));
  await t.test("and loads on demand", (t) => loadsOnDemandInPage(t, browser, `${site.url}/app/`));
  await browser.close();
});
