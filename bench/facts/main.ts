// Runs the scenarios against an endpoint or a scripted model, and counts facts kept, updates applied and facts lost.

import { parseArgs } from "node:util";
import type { LlmEndpoint } from "../../pkg/src/node.js";
import { modelFolder } from "../../scripts/model.ts";
import { type Outcome, play, tally } from "./play.ts";
import { keepingReplies } from "./replies.ts";
import { readScenarios, SETS } from "./scenarios.ts";
import { MODELS, playScripted } from "./scripted.ts";

const USAGE = `npm run eval:facts -- --model NAME [options]

  --model NAME      With no --url, a scripted one: ${Object.keys(MODELS).join(", ")}
  --url BASE_URL    The endpoint. The key, if any, is read from LLM_API_KEY
  --provider NAME   openai (the default) or anthropic
  --body JSON       More fields for each request, such as '{"temperature":0}'
  --replies FOLDER  Keeps the endpoint's replies there, and uses them again
  --set NAME        ${SETS.join(", ")}. By default, held-out
  --first N         Only the first N scenarios
  --crowded         For a scripted model: also stores the other scenarios' bystanders
  --no-embedder`;

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
const { values } = parseArgs({
  options: {
    model: text,
    url: text,
    provider: text,
    body: text,
    replies: text,
    set: text,
    first: text,
    crowded: flag,
    "no-embedder": flag,
  },
});
const { url, model = "", provider = "openai", body = "{}", set = "held-out", first, replies, crowded } = values;
if (!(url ? model : model in MODELS) || (provider !== "openai" && provider !== "anthropic") || !SETS.includes(set)) {
  console.error(USAGE);
  process.exit(2);
}
const scenarios = readScenarios(set).slice(0, Number(first ?? Infinity));
const embedder = !values["no-embedder"] && { path: await modelFolder() };

function report({ scenario: { said, ends }, added, caught, wronglyEnded, reasons }: Outcome): void {
  if (added.length > 0 && (caught || ends === null) && wronglyEnded.length === 0) return;
  console.log(`${said} -> ${added.join(" | ") || "(no fact)"}${caught || ends === null ? "" : " (missed)"}`);
  for (const fact of wronglyEnded) console.log(`  wrongly ended: ${fact}`);
  for (const reason of reasons) console.log(`  refused for ${reason}`);
}

const outcomes: Outcome[] = [];
if (url) {
  const llm: LlmEndpoint = {
    provider,
    baseUrl: url,
    model,
    apiKey: process.env["LLM_API_KEY"],
    extraBody: JSON.parse(body),
    timeoutMs: 600_000,
    fetch: replies ? keepingReplies(replies) : fetch,
  };
  for (const scenario of scenarios) {
    outcomes.push(await play(scenario, { llm, embedder }));
    report(outcomes.at(-1)!);
  }
} else {
  outcomes.push(...(await playScripted(model as keyof typeof MODELS, scenarios, { embedder, crowded })));
  if (model === "right") outcomes.forEach(report);
}
for (const language of [...new Set(scenarios.map((scenario) => scenario.language)), "all"]) {
  const own = outcomes.filter(({ scenario }) => [scenario.language, "all"].includes(language));
  const [kept, applied, lost] = Object.values(tally(own)).map((rate) => rate.join(" of "));
  console.log(`${language}: ${kept} facts kept, ${applied} updates applied, ${lost} bystanders lost`);
}
