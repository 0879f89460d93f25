// Evaluates recall on a benchmark's official file. `npm run eval` builds the package and then runs this.

import { parseOptions, USAGE } from "./options.ts";
import { run } from "./run.ts";

const args = process.argv.slice(2);
try {
  if (args.includes("--help")) console.log(USAGE);
  else if (!(await run(parseOptions(args)))) process.exitCode = 1;
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
