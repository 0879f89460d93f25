// npm start [-- [--multilingual] options of `vite preview`]: builds the package and the reader, and serves www/dist.
// It is the production build, so that the Content-Security-Policy and the service worker are the real ones.
import { runPackage } from "./shell.ts";
import { build } from "./steps.ts";

const given = process.argv.slice(2);
const mode = given.includes("--multilingual") ? "multilingual" : "production";

await build();
await runPackage("vite/bin/vite.js", ["build", "www", "--mode", mode, "--logLevel", "warn"]);
await runPackage("vite/bin/vite.js", ["preview", "www", ...given.filter((option) => option !== "--multilingual")]);
