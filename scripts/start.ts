// npm start [-- Vite's options]: builds the package and serves the page in www/.
import { runPackage } from "./shell.ts";
import { build } from "./steps.ts";

await build();
await runPackage("vite/bin/vite.js", ["www", ...process.argv.slice(2)]);
