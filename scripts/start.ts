// npm start [-- [--multilingual] [--relay] options of `vite preview`]: builds the package and the reader, and serves
// www/dist. It is the production build, so that the Content-Security-Policy and the service worker are the real ones.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { startRelay } from "./relay.ts";
import { cache, runPackage, say } from "./shell.ts";
import { build } from "./steps.ts";

const OWN = ["--multilingual", "--relay"];
const given = process.argv.slice(2);
const mode = given.includes("--multilingual") ? "multilingual" : "production";

/** On the port after the reader's. */
async function offerRelay() {
  const { values } = parseArgs({ args: given, options: { port: { type: "string", default: "4653" } }, strict: false });
  const origins = ["localhost", "127.0.0.1"].map((host) => `http://${host}:${values.port}`);
  const relay = await startRelay({ folder: join(cache, "relay"), port: Number(values.port) + 1, origins });
  const fields = new URLSearchParams({ url: relay.url, token: relay.token });
  say(`To turn on sync, open ${origins[0]}/#/settings?${fields}`);
  return relay;
}

await build();
await runPackage("vite/bin/vite.js", ["build", "www", "--mode", mode, "--logLevel", "warn"]);
const relay = given.includes("--relay") ? await offerRelay() : undefined;
const options = given.filter((option) => !OWN.includes(option));
await runPackage("vite/bin/vite.js", ["preview", "www", ...options]).finally(() => relay?.stop());
