// purrsist add

import { store, WRITING } from "./background.js";
import { command } from "./command.js";
import { ROLES } from "./filters.js";
import { textOf } from "./input.js";
import { MEMORY } from "./open.js";
import { jsonObject, oneOf, present, time } from "./parse.js";

export default command({
  usage: "<TEXT | -> [options]",
  about: "Stores one message and prints its id. Then waits for its vector, and with an LLM for its facts.",
  examples: ['"I moved to Chengdu last month"', "- --conversation diary --at 2026-03-04 < entry.txt"],
  options: {
    role: { value: "ROLE", help: `${ROLES.join(", ")}. Default: user` },
    speaker: { value: "NAME", help: "Who spoke" },
    conversation: { value: "ID", help: "The conversation that it belongs to" },
    at: { value: "TIME", help: "When it was said. Default: now" },
    id: { value: "ID", help: "Your own id, which makes the command safe to repeat" },
    metadata: { value: "JSON", help: "Kept with the message" },
    scope: { value: "NAME", help: "Keeps one character's or agent's memories apart" },
    "no-infer": { help: "Keep it from the LLM for good" },
    ...WRITING,
    ...MEMORY,
  },
  async run(call) {
    const { positionals, values } = call;
    const fields = present({ role: oneOf("role", values.role, ROLES), speaker: values.speaker, id: values.id });
    const options = present({
      conversation: values.conversation,
      at: time("at", values.at),
      metadata: jsonObject("metadata", values.metadata),
      scope: values.scope,
      infer: values["no-infer"] ? false : undefined,
    });
    const content = await textOf(positionals, "the message's text");
    const [added, afterwards] = await store(call, (memory) => memory.add({ ...fields, content }, options));
    return { json: added, text: added.ids.join("\n"), afterwards };
  },
});
