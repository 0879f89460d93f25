// npm run format
import { runPackage } from "./shell.ts";
import { cargo } from "./toolchain.ts";

await cargo(["fmt", "--all"]);
await runPackage("prettier/bin/prettier.cjs", ["--write", "--log-level=warn", "."]);
