// Runs the update scenarios against an endpoint, and counts updates caught and facts wrongly retired.

import { parseArgs } from "node:util";
import { type LlmEndpoint, type Memory, openMemory } from "../../pkg/src/node.js";
import { modelFolder } from "../../scripts/model.ts";
import { play, tell } from "./play.ts";
import { givingFacts, keepingReplies } from "./replies.ts";
import { SETS } from "./scenarios.ts";

const USAGE = `npm run eval:facts -- --url BASE_URL --model NAME [options]

  --provider NAME   openai (the default) or anthropic. The key, if any, is read from LLM_API_KEY
  --body JSON       More fields for each request, such as '{"temperature":0}'
  --set NAME        ${Object.keys(SETS).join(" or ")}. By default, both
  --first N         Only the first N scenarios
  --only STEP       arbitration: the scenario's own fact is the extraction's reply
  --replies FOLDER  Keeps replies there, and uses them again`;

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: { url: text, model: text, provider: text, body: text, set: text, first: text, replies: text, only: text },
});
const { url, model, provider = "openai", body = "{}", set, first, replies, only } = values;
const scenarios = Object.entries(SETS)
  .flatMap(([name, members]) => (set === undefined || set === name ? members : []))
  .slice(0, Number(first ?? Infinity));
if (!url || !model || (provider !== "openai" && provider !== "anthropic") || scenarios.length === 0) {
  console.error(USAGE);
  process.exit(2);
}

const send = replies ? keepingReplies(replies) : fetch;
const llm: LlmEndpoint = {
  provider,
  baseUrl: url,
  model,
  apiKey: process.env["LLM_API_KEY"],
  extraBody: JSON.parse(body),
  timeoutMs: 600_000,
  fetch: only === "arbitration" ? givingFacts(scenarios, send) : send,
};
const embedder = { path: await modelFolder() };

async function inNewMemory<T>(work: (memory: Memory) => Promise<T>): Promise<T> {
  const memory = await openMemory({ storage: "memory", embedder, llm, timeZone: "UTC" });
  try {
    return await work(memory);
  } finally {
    await memory.close();
  }
}

// All extractions first: a local server then reads each kind of prompt's fixed part only once.
if (replies) for (const { said } of scenarios) await inNewMemory((memory) => tell(memory, said));

let [caught, wrong] = [0, 0];
for (const scenario of scenarios) {
  const outcome = await inNewMemory((memory) => play(memory, scenario));
  caught += Number(outcome.caught);
  wrong += outcome.wronglyRetired.length;
  console.log(
    `${outcome.caught ? "caught" : "missed"}  ${scenario.old} -> ${outcome.added.join(" | ") || "(no fact)"}`,
  );
  for (const fact of outcome.wronglyRetired) console.log(`  wrongly retired: ${fact}`);
}
const bystanders = scenarios.flatMap((scenario) => scenario.bystanders).length;
console.log(`\nUpdates caught: ${caught} of ${scenarios.length}. Facts wrongly retired: ${wrong} of ${bystanders}.`);
