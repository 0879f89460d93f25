// node scripts/run.js install: what the tests and the checks both need, so that they can then run side by side.
import { installPeers } from "./peers.ts";
import { cargo } from "./toolchain.ts";

// This finds the toolchain, or installs it.
await cargo(["--version"]);
await installPeers();
