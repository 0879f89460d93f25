// Ways to spare a slow endpoint some of its calls.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Scenario } from "./scenarios.ts";

/** A `fetch` that answers from `folder` the requests that were made before. */
export function keepingReplies(folder: string): typeof fetch {
  mkdirSync(folder, { recursive: true });
  return async (url, init) => {
    const request = JSON.stringify([url, init?.body]);
    const file = join(folder, `${createHash("sha256").update(request).digest("hex")}.json`);
    if (!existsSync(file)) {
      const response = await fetch(url, init);
      if (!response.ok) return response;
      writeFileSync(file, await response.text());
    }
    return new Response(readFileSync(file, "utf8"), { headers: { "content-type": "application/json" } });
  };
}

/** A `fetch` that answers each extraction with the scenario's own fact, in a form that both protocols read. */
export function givingFacts(scenarios: Scenario[], send: typeof fetch): typeof fetch {
  return async (url, init) => {
    const input = JSON.parse(JSON.parse(String(init?.body)).messages.at(-1).content);
    const scenario = scenarios.find(({ said }) => said === input.messages?.[0].text);
    if (!scenario) return send(url, init);
    const text = JSON.stringify({ facts: [{ text: scenario.fact, sources: [1] }] });
    return Response.json({ choices: [{ message: { content: text } }], content: [{ type: "text", text }] });
  };
}
