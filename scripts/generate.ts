// npm run generate: writes all that follows from the engine's table of commands and from the package's exports.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.ts";
import { build } from "./steps.ts";
import { cargo } from "./toolchain.ts";

await cargo(["test", "--quiet", "-p", "purrsist-engine", "--test", "typescript"], { UPDATE: "1" });

// Loaded only now, because it imports what the engine has just written.
const { DESCRIPTION, describeApi } = await import("./openapi/document.ts");
writeFileSync(join(root, DESCRIPTION), `${JSON.stringify(describeApi(), null, 2)}\n`);

// The wasm modules must be there for the commands to load, but their age does not show in the report.
await build({ quick: true, only: existsSync(join(root, "pkg/wasm")) ? ["ts"] : [] });
const { apiReport, REPORT } = await import("./api/report.ts");
writeFileSync(join(root, REPORT), await apiReport());
