// purrsist remember

import { store, WRITING } from "./background.js";
import { command } from "./command.js";
import { textOf } from "./input.js";
import { MEMORY } from "./open.js";
import { jsonObject, oneOf, present, time } from "./parse.js";

export default command({
  usage: "<TEXT | -> [options]",
  about: "Stores one fact and prints its id. With an LLM, it then ends the facts that this one replaces.",
  examples: ['"The API is deployed with make release" --scope shop'],
  options: {
    scope: { value: "NAME", help: "Keeps one project's or agent's memories apart" },
    at: { value: "TIME", help: "Since when it is true. Default: now" },
    "expires-at": { value: "TIME", help: "When it stops being true" },
    immutable: { help: "No model can end it" },
    by: { value: "user|model", help: "Who writes it. A model's exact repeat is not stored. Default: user" },
    id: { value: "ID", help: "Your own id, which makes the command safe to repeat" },
    category: { value: "NAME", help: "What it is sorted under" },
    metadata: { value: "JSON", help: "Kept with the fact" },
    ...WRITING,
    ...MEMORY,
  },
  async run(call) {
    const { positionals, values } = call;
    const { scope, immutable, id, category } = values;
    const options = present({
      scope,
      immutable,
      id,
      category,
      at: time("at", values.at),
      expiresAt: time("expires-at", values["expires-at"]),
      by: oneOf("by", values.by, ["user", "model"]),
      metadata: jsonObject("metadata", values.metadata),
    });
    const text = await textOf(positionals, "the fact");
    const [fact, afterwards] = await store(call, (memory) => memory.remember(text, options));
    return { json: fact, text: fact.id, afterwards };
  },
});
