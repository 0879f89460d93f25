// npm run bench:sync [-- sync | encryption]
import { build } from "./steps.ts";

await build();
await import("../bench/sync.ts");
