// npm run bench:worker [-- [many] [active] [large]]
import { run } from "./shell.ts";
import { build } from "./steps.ts";

await build();
// Node 20 has a WebSocket, for workerd's inspector, only behind a flag.
const flags = "WebSocket" in globalThis ? [] : ["--experimental-websocket"];
await run(process.execPath, [...flags, "--import", "tsx", "bench/worker/main.ts", ...process.argv.slice(2)]);
