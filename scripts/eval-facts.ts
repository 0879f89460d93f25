// npm run eval:facts -- --url BASE_URL --model NAME [options]. Without them, it lists the options.
import { build } from "./steps.ts";

await build({ only: ["engine", "encoder"], quick: true });
await import("../bench/facts/main.ts");
