// Every JavaScript and TypeScript block of the manual is type-checked, and run unless it is for a page or a Worker.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { format } from "node:util";
import { DECLARATIONS, startPrelude } from "../support/manual-prelude.js";
import { blocks } from "../support/manual.js";
import { run } from "../support/process.js";
import { root, script, temporaryFolder } from "../support/setup.js";

const OTHER_LANGUAGES = ["", "text", "sh", "json", "jsonc", "jsonl", "html", "python", "rust", "toml", "mermaid"];
const examples = blocks.filter(({ language, file }) => !file && !OTHER_LANGUAGES.includes(language));
const fileOf = ({ page, line }) => `${page.replaceAll("/", "-")}-${line}`;

/** An app that has installed what the examples import. */
const project = temporaryFolder();
// Apart, because a TypeScript loader such as tsx takes `a.ts` for `a.js` when both are in one folder.
const [checked, runnable] = ["checked", "runnable"].map((name) => join(project, name));
let prelude;

before(async () => {
  const clients = join(await (await script("clients")).javaScriptClients(), "node_modules");
  const ours = ["@anthropic-ai/sdk", "@openai/agents", "@types/node", "ai", "hono", "langchain", "openai"];
  for (const [name, folder] of [
    ["purrsist", root],
    ["mem0ai", join(clients, "mem0ai-v3")],
    ["@modelcontextprotocol/client", join(clients, "@modelcontextprotocol/client")],
    ...ours.map((name) => [name, join(root, "node_modules", name)]),
  ]) {
    const link = join(project, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(folder, link, "junction");
  }
  for (const folder of [checked, runnable]) mkdirSync(folder);
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
  Object.assign(process.env, { MEM0_TELEMETRY: "false", MEM0_DIR: temporaryFolder(), no_proxy: "*" });
  prelude = await startPrelude();
});

after(() => {
  process.chdir(root);
  return prelude?.close();
});

test("every example passes tsc --strict", async () => {
  assert.ok(examples.length > 0);
  for (const example of examples) {
    const kind = [example.language, example.host].join(" ").trim();
    assert.match(kind, /^(js|(js|ts) (page|worker))$/, `${example.page}:${example.line} would not be run.`);
    writeFileSync(join(checked, `${fileOf(example)}.ts`), `${example.code}\nexport {};`);
  }
  writeFileSync(join(checked, "prelude.d.ts"), DECLARATIONS);
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", skipLibCheck: true, types: ["node"] };
  writeFileSync(join(checked, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["*.ts"] }));
  await run(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "-p", checked]).catch((error) =>
    assert.fail(error.stdout || error),
  );
});

for (const example of examples.filter(({ host }) => !host)) {
  test(`the example at ${example.page}:${example.line} runs, and prints what it says`, async (t) => {
    let { code } = example;
    for (const [address, standIn] of Object.entries(prelude.addresses)) code = code.replaceAll(address, standIn);
    assert.doesNotMatch(code, /https?:\/\/(?!127\.0\.0\.1:)/, "The prelude has no server for this address.");
    const file = join(runnable, `${fileOf(example)}.js`);
    writeFileSync(file, code);

    process.chdir(temporaryFolder());
    Object.assign(globalThis, await prelude.globals(t));
    const [log, error] = ["log", "error"].map((name) => t.mock.method(console, name, () => {}));
    await import(pathToFileURL(file).href);

    const printed = ({ mock }) =>
      mock.calls.flatMap((call) =>
        format(...call.arguments)
          .trimEnd()
          .split("\n"),
      );
    assert.deepEqual(printed(error), []);
    assert.deepEqual(
      printed(log),
      Array.from(code.matchAll(/\/\/ → (.+)/g), ([, promised]) => promised),
    );
  });
}
