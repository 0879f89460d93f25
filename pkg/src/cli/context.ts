// purrsist context

import { command } from "./command.js";
import { present, wholeNumber } from "./parse.js";
import { caveats, RECALL, recall } from "./recall.js";

export default command({
  usage: "<QUESTION | -> [options]",
  about: "Prints what the memory holds on a question, as dated quotations for a prompt.",
  examples: ['"What should I cook tonight?" --tokens 500'],
  options: { tokens: { value: "N", help: "The budget. Default: 1500" }, ...RECALL },
  async run(call) {
    const budget = present({ tokens: wholeNumber("tokens", call.values.tokens) });
    const found = await recall(call, (memory, query, options) => memory.context(query, { ...options, ...budget }));
    return { json: found, text: found.text.trimEnd(), notes: caveats(found.items.length, found) };
  },
});
