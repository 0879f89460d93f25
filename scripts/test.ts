// npm test [-- [--quick] [rust] [node] [browser] [worker] [package]]
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { chromiumPath } from "./chromium.ts";
import { installClients } from "./clients.ts";
import { modelFolder } from "./model.ts";
import { filesUnder } from "./outputs.ts";
import { installPeers } from "./peers.ts";
import { chosen, root, run, runAll, TaskFailed } from "./shell.ts";
import { build } from "./steps.ts";
import { cargo } from "./toolchain.ts";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean", default: false } },
  allowPositionals: true,
});

async function nodeTests(folder: string, { browser = false } = {}): Promise<void> {
  if (browser) await chromiumPath();
  const files = filesUnder(join(root, "tests", folder)).filter((file) => file.endsWith(".test.js"));
  if (files.length === 0) throw new TaskFailed(`tests/${folder} holds no tests.`);
  // The timeout covers a whole file, and is there only to end a hang.
  const flags = ["--test", "--test-reporter=spec", "--test-concurrency=2", "--test-timeout=600000"];
  await run(process.execPath, [...flags, ...files.map((file) => relative(root, file))]);
}

const suites = {
  rust: () => cargo(["test", "--workspace", "--no-fail-fast"]),
  node: () => installPeers().then(() => nodeTests("node")),
  browser: () => nodeTests("browser", { browser: true }),
  worker: () => installClients().then(() => nodeTests("worker")),
  package: () => nodeTests("package", { browser: true }),
};

const selected = chosen(suites, positionals);
// Linking the wasm keeps only one core busy, and Rust's own tests need none of it.
const rust = selected.some(([name]) => name === "rust") ? suites.rust() : undefined;
rust?.catch(() => {});
await build({ quick: values.quick });
// Fetched once, here, before tests that run side by side each find it missing.
process.env.PURRSIST_TEST_MODEL = await modelFolder();
await runAll(selected.map(([name, suite]) => [name, name === "rust" ? () => rust : suite]));
