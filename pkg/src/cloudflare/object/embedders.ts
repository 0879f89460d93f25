// Embedders that run outside the Worker. Whoever calls them checks the vectors, and sends no empty list.

import type { Embedder } from "../../model/embedder.js";
import type { Env } from "../env.js";

const TIMEOUT_MS = 60_000;

export function workersAiEmbedder(ai: NonNullable<Env["AI"]>, model: string): Embedder["embed"] {
  return async (text) => ((await ai.run(model as never, { text } as never)) as { data: number[][] }).data;
}

export function openAiEmbedder(baseUrl: string, model: string, apiKey: string | undefined): Embedder["embed"] {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/(\/embeddings)?\/?$/, "/embeddings");
  const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  return async (input) => {
    const body = JSON.stringify({ model, input });
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
    if (!response.ok) {
      // Users read this in `stats`, and the endpoint's own words may quote the key.
      await response.body?.cancel();
      throw new Error(`the endpoint answered ${response.status}. Check the Worker's PURRSIST_EMBEDDER_* variables.`);
    }
    const { data } = (await response.json()) as { data?: { index: number; embedding: number[] }[] };
    if (!Array.isArray(data)) throw new Error("the endpoint's reply has no `data`. Check PURRSIST_EMBEDDER_BASE_URL.");
    return data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  };
}
