// npm run format
import { runPackage } from "./shell.ts";
import { cargo } from "./toolchain.ts";

await cargo(["fmt", "--all"]);
await cargo(["fmt", "--manifest-path", "fuzz/Cargo.toml"]);
await runPackage("prettier/bin/prettier.cjs", ["--write", "--log-level=warn", "."]);
