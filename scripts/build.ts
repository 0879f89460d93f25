// npm run build [-- [--quick] [engine] [graph] [encoder] [shards] [importer] [ort] [ts]]
import { parseArgs } from "node:util";
import { build } from "./steps.ts";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean", default: false } },
  allowPositionals: true,
});
await build({ only: positionals, quick: values.quick });
