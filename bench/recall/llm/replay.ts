// An endpoint on loopback that extracts what the benchmark's authors noted, so that recall can be measured with
// facts present and no LLM. It adds every fact, and writes empty summaries.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { History } from "../datasets/index.ts";
import type { Extraction } from "../remember.ts";

interface Task {
  messages?: { n?: number; text: string }[];
}

export async function replayObservations({ observations }: History): Promise<Extraction & { close(): void }> {
  if (!observations) throw new Error("--observations needs a LoCoMo file with `observation` entries.");
  const server = createServer(async (request, response) => {
    const { messages } = (await json(request)) as { messages: { content: string }[] };
    const task = JSON.parse(messages.at(-1)!.content) as Task;
    const facts = (task.messages ?? []).flatMap(({ n, text: said }) =>
      n === undefined ? [] : (observations.get(said) ?? []).map((text) => ({ text, sources: [n] })),
    );
    const content = JSON.stringify({ facts, decisions: [], summary: "" });
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    llm: { baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, model: "observations" },
    signal: new AbortController().signal,
    close: () => server.close().closeAllConnections(),
  };
}
