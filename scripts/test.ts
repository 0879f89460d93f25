// npm test [-- [--quick] [rust] [node] [browser] [firefox] [webkit] [worker] [serve] [package]]
import { basename, join, relative } from "node:path";
import { parseArgs } from "node:util";
import { chromiumPath } from "./chromium.ts";
import { installClients, nodeOfVersion, packageTools } from "./clients.ts";
import { firefoxPath } from "./firefox.ts";
import { modelFolder } from "./model.ts";
import { filesUnder } from "./outputs.ts";
import { installPeers } from "./peers.ts";
import { chosen, root, run, runAll, TaskFailed } from "./shell.ts";
import { build } from "./steps.ts";
import { cargo } from "./toolchain.ts";
import { webKitPath } from "./webkit.ts";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean", default: false } },
  allowPositionals: true,
});

const browsers = { chromium: chromiumPath, firefox: firefoxPath, webkit: webKitPath };

/** What Firefox and WebKit run unless they are named: storage, reloads, tabs and the real model. */
const CORE = ["remember.test.js", "store-indexed-db.test.js"];

function runsIn(browser: keyof typeof browsers, name: string): boolean {
  // The slow tests of the package: Next.js, webpack, wrangler, a git URL.
  if (name.startsWith("named-")) return positionals.includes("package");
  if (browser === "chromium") return true;
  return positionals.includes(browser) ? !name.startsWith("chromium-") : CORE.includes(name);
}

/** The Worker's tests that `purrsist serve` must pass too. The others are about Durable Objects. */
const OF_ANY_SERVER = /^(http-|mem0-|mcp|sync|agent-commands)/;

async function nodeTests(folder: string, browser?: keyof typeof browsers, server?: "node"): Promise<void> {
  if (browser) await browsers[browser]();
  const files = filesUnder(join(root, "tests", folder)).filter(
    (file) =>
      file.endsWith(".test.js") &&
      (!browser || runsIn(browser, basename(file))) &&
      (!server || OF_ANY_SERVER.test(basename(file))),
  );
  if (files.length === 0) throw new TaskFailed(`tests/${folder} holds no tests.`);
  // The timeout covers a whole file, and is there only to end a hang.
  const flags = ["--test", "--test-reporter=spec", "--test-concurrency=2", "--test-timeout=600000"];
  const env = { ...process.env, PURRSIST_TEST_BROWSER: browser, PURRSIST_TEST_SERVER: server };
  await run(process.execPath, [...flags, ...files.map((file) => relative(root, file))], env);
}

const suites = {
  rust: () => cargo(["test", "--workspace", "--no-fail-fast"]),
  node: () => installPeers().then(() => nodeTests("node")),
  browser: () => nodeTests("browser", "chromium"),
  firefox: () => nodeTests("browser", "firefox"),
  webkit: () => nodeTests("browser", "webkit"),
  worker: () => installClients().then(() => nodeTests("worker")),
  serve: () => installClients().then(() => nodeTests("worker", undefined, "node")),
  async package() {
    // Installed once, here, before tests that run side by side each find them missing.
    if (positionals.includes("package")) await Promise.all([packageTools(), nodeOfVersion(22)]);
    await nodeTests("package", "chromium");
  },
};

// WebKitGTK is for Linux alone, so elsewhere it is tried only when named.
const selected = chosen(suites, positionals).filter(
  ([name]) => name !== "webkit" || process.platform === "linux" || positionals.includes(name),
);
// Linking the wasm keeps only one core busy, and Rust's own tests need none of it.
const rust = selected.some(([name]) => name === "rust") ? suites.rust() : undefined;
rust?.catch(() => {});
await build({ quick: values.quick });
// Fetched once, here, before tests that run side by side each find it missing.
process.env.PURRSIST_TEST_MODEL = await modelFolder();
await runAll(selected.map(([name, suite]) => [name, name === "rust" ? () => rust : suite]));
