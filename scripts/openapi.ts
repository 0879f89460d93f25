// npm run openapi [-- --check]: writes the description of the Worker's own routes, or checks that it is current.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { describeApi } from "./openapi/document.ts";
import { root, TaskFailed } from "./shell.ts";

const FILE = "pkg/src/generated/openapi.json";

const { values } = parseArgs({ options: { check: { type: "boolean", default: false } } });
const text = `${JSON.stringify(describeApi(), null, 2)}\n`;
if (!values.check) writeFileSync(join(root, FILE), text);
else if (readFileSync(join(root, FILE), "utf8") !== text)
  throw new TaskFailed(`${FILE} is stale. Run: npm run openapi`);
