// npm run api: writes the report of the public API.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { apiReport, REPORT } from "./api/report.ts";
import { root } from "./shell.ts";
import { build } from "./steps.ts";

// The wasm modules must be there for the commands to load, but their age does not show in the report.
await build({ quick: true, only: existsSync(join(root, "pkg/wasm")) ? ["ts"] : [] });
writeFileSync(join(root, REPORT), await apiReport());
