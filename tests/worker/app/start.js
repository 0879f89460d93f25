// Starts the Worker in this folder, and calls it.
import { MemoryError } from "purrsist";
import { startWorker } from "../../support/workerd.js";

/** `act` runs one of the Worker's actions, and `memory(user)` has the methods of that user's `getMemory`. */
export async function startApp(t, options) {
  const worker = await startWorker({ entry: "tests/worker/app/index.js", objects: ["StoreSuite"], ...options });
  t.after(worker.stop);
  async function act(...request) {
    const { value, error } = await (await fetch(worker.url, { method: "POST", body: JSON.stringify(request) })).json();
    if (error) throw new MemoryError(error.code, error.message);
    return value;
  }
  const memory = (user) => new Proxy({}, { get: (_, method) => act.bind(undefined, "memory", user, method) });
  return { ...worker, act, memory };
}

export function llmVars({ settings }, options = {}) {
  return {
    PURRSIST_LLM_MODEL: settings.model,
    PURRSIST_LLM_BASE_URL: settings.baseUrl,
    PURRSIST_LLM_API_KEY: settings.apiKey,
    PURRSIST_LLM_OPTIONS: options,
  };
}

/** Text in which every word is new, which is the most that an index can be made to hold. */
export function rareWords(seed, count) {
  return Array.from({ length: count }, (_, n) => `w${seed}x${n}`).join(" ");
}
