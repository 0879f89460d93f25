// npm start [-- options of `vite preview`]: builds the package and the reader, and serves www/dist.
// It is the production build, so that the Content-Security-Policy and the service worker are the real ones.
import { runPackage } from "./shell.ts";
import { build } from "./steps.ts";

await build();
await runPackage("vite/bin/vite.js", ["build", "www", "--logLevel", "warn"]);
await runPackage("vite/bin/vite.js", ["preview", "www", ...process.argv.slice(2)]);
