// npm run bench
import { installPeers } from "./peers.ts";
import { run } from "./shell.ts";
import { build } from "./steps.ts";

await build({ only: ["encoder"] });
await installPeers();
await run(process.execPath, ["--import", "tsx", "bench/encoder.ts"]);
