// What the tests of facts share: a memory with a scripted LLM, and a story in which the user moves house.
import { factsFrom, rivals, scriptedLlm } from "./llm.js";
import { listed, open } from "./memory.js";

export const LEEDS = { said: "I live in Leeds.", fact: "User lives in Leeds", at: "2024-02-01T12:00:00.000Z" };
export const PORTO = { said: "I live in Porto now.", fact: "User lives in Porto now", at: "2025-05-01T12:00:00.000Z" };
export const BEES = { said: "I keep bees.", fact: "User keeps bees", at: "2024-03-01T12:00:00.000Z" };

/** A script that extracts the fact of each statement, and knows that Porto and Leeds exclude each other. */
export const story = (...more) => ({
  extract: factsFrom(Object.fromEntries([LEEDS, PORTO, BEES, ...more].map(({ said, fact }) => [said, fact]))),
  decide: rivals({ [PORTO.fact]: LEEDS.fact }),
});

/** A memory without vectors, unless `options` asks for them. `options.llm` is laid over the endpoint's settings. */
export async function withLlm(t, script, options = {}) {
  const llm = await scriptedLlm(script);
  const all = { embedder: false, timeZone: "UTC", ...options, llm: { ...llm.settings, ...options.llm } };
  const memory = await open(t, all);
  t.after(llm.close);
  return { llm, memory, options: all };
}

/** Adds a statement in a conversation of its own, waits for its facts and returns the message's id. */
export async function say(memory, { said, at }, options) {
  const { ids } = await memory.add(said, { conversation: crypto.randomUUID(), at, ...options });
  await memory.flush();
  return ids[0];
}

export const facts = async (memory, options) =>
  (await listed(memory, { kinds: ["fact"], limit: 10_000, ...options })).toSorted();

/** The fact with this text, whether or not it has ended. */
export const factOf = async (memory, text, options) =>
  (await memory.list({ kinds: ["fact"], ended: true, ...options })).items.find((item) => item.text === text);

/** Resolves once `condition` holds. It also keeps the process alive, which background work alone does not. */
export async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries === 6000) throw new Error(`This never came true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** A moment of the store's clock that is after all earlier writes and before all later ones. */
export async function moment() {
  const start = Date.now();
  await until(() => Date.now() > start);
  const now = Date.now();
  await until(() => Date.now() > now);
  return now;
}
