// The LLM endpoint that the reader chose, and where it is kept: this site's localStorage.
import { signal } from "@preact/signals";

export interface Endpoint {
  provider: "openai" | "anthropic";
  baseUrl: string;
  model: string;
  apiKey: string;
  /** The model is sent nothing that was said before this time. */
  since?: string;
}

export type Fault = "address" | "model" | "key";

/** A server on a slow computer may first have to load its model, finish another call and read the prompt. */
export const PATIENCE_MS = 300_000;

const STORAGE_KEY = "inglenook.endpoint";

export const endpoint = signal<Endpoint | undefined>(load());

/** Throws if the browser refuses to store it. `undefined` erases the key with the rest. */
export function saveEndpoint(next: Endpoint | undefined): void {
  if (next) localStorage.setItem(STORAGE_KEY, JSON.stringify(next));
  else localStorage.removeItem(STORAGE_KEY);
  if (JSON.stringify(next) !== JSON.stringify(endpoint.peek())) endpoint.value = next;
}

export const hostOf = ({ baseUrl }: Endpoint) => (URL.canParse(baseUrl) ? new URL(baseUrl).host : "");

/** The first field that no request could be made with. */
export function faultOf({ baseUrl, model, apiKey }: Endpoint): Fault | undefined {
  if (!/^https?:\/\/[^\s/@#]+(\/[^\s#]*)?$/.test(baseUrl) || !URL.canParse(baseUrl)) return "address";
  if (!/^[!-~]*$/.test(apiKey)) return "key";
  return model ? undefined : "model";
}

function load(): Endpoint | undefined {
  try {
    const { provider, baseUrl, model, apiKey, since } = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "") as Endpoint;
    const stored = { provider, baseUrl, model, apiKey, ...(since && { since }) };
    const whole = Object.values(stored).every((value) => typeof value === "string");
    return whole && ["openai", "anthropic"].includes(provider) && !faultOf(stored) ? stored : undefined;
  } catch {
    return undefined;
  }
}

// A key that is removed in one tab must stop being used in the others.
addEventListener("storage", ({ key }) => {
  if (key === STORAGE_KEY || key === null) endpoint.value = load();
});
