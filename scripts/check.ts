// npm run check [-- step...]: everything that CI asks for besides the tests.
import { installPeers } from "./peers.ts";
import { chosen, runAll, runPackage, say } from "./shell.ts";
import { checkSize } from "./size.ts";
import { build } from "./steps.ts";
import { cargo, fuzzManifest, WASM_TARGET } from "./toolchain.ts";

const clippy = (args: string[]) => cargo(["clippy", "--workspace", ...args, "--", "-D", "warnings"]);

const checks: Record<string, () => Promise<void>> = {
  rustfmt: () => cargo(["fmt", "--all", "--check"]),
  clippy: () => clippy(["--all-targets"]),
  "clippy-wasm": () => clippy(["--target", WASM_TARGET]),
  "clippy-relaxed": () => clippy(["--target", WASM_TARGET, "--features", "purrsist-encoder-wasm/relaxed"]),
  async "fuzz-targets"() {
    const manifest = ["--manifest-path", fuzzManifest()];
    await cargo(["fmt", ...manifest, "--check"]);
    // Without the default features, libFuzzer is not compiled.
    await cargo(["check", ...manifest, "--no-default-features"]);
  },
  prettier: () => runPackage("prettier/bin/prettier.cjs", ["--check", "."]),
  lint: () => runPackage("oxlint/bin/oxlint", ["--deny-warnings"]),
  async size() {
    await build();
    await checkSize();
  },
  async types() {
    // The page and the benchmarks import the package by name, so they need its built declarations.
    await build({ quick: true });
    await installPeers();
    await runPackage("typescript/bin/tsc", ["--strict", "-p", "tsconfig.json"]);
  },
};

await runAll(
  chosen(checks, process.argv.slice(2)).map(([name, check]) => [
    name,
    () => {
      say(`Checking ${name}`);
      return check();
    },
  ]),
);
