// Scripted models on loopback. All extract the scenario's own fact, and they differ in their verdicts.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as textOf } from "node:stream/consumers";
import { type Outcome, play, type Setting } from "./play.ts";
import { replyWith, taskOf } from "./replies.ts";
import { crowdFor, type Scenario } from "./scenarios.ts";

/** Whether a model ends a known fact, which is shown in this position. */
export const MODELS = {
  right: (text: string, _: number, { stored, ends }: Scenario) => ends !== null && text === stored[ends]!.text,
  "ends-all": () => true,
  "ends-first": (_: string, position: number) => position === 0,
};

export async function playScripted(
  model: keyof typeof MODELS,
  scenarios: Scenario[],
  { embedder, crowded }: Pick<Setting, "embedder"> & { crowded?: boolean | undefined },
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const server = createServer(async (request, response) => {
    const [{ cases = [] }, scenario] = [taskOf(await textOf(request)), scenarios[outcomes.length]!];
    const decisions = cases.flatMap(({ n, known }) =>
      known
        .filter(({ text }, position) => MODELS[model](text, position, scenario))
        .map(({ id, text }) => ({ n, old: text, op: "UPDATE", id })),
    );
    response.end(await replyWith({ facts: [{ ...scenario.fact, sources: [1] }], decisions }).text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const llm = { baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, model };
  try {
    for (const scenario of scenarios) {
      outcomes.push(await play(scenario, { llm, embedder, crowd: crowded ? crowdFor(scenario, scenarios) : [] }));
    }
  } finally {
    server.close();
  }
  return outcomes;
}
