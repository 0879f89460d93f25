// purrsist search

import { command } from "./command.js";
import { caveats, RECALL, recall } from "./recall.js";
import { records } from "./records.js";

export default command({
  usage: "<QUESTION | -> [options]",
  about: "Finds the messages and facts that best answer a question, by default ten, the best first.",
  examples: ['"Where do I live?"', "recipes --role assistant --since 2026-01-01 --json"],
  options: RECALL,
  async run(call) {
    const found = await recall(call, (memory, query, options) => memory.search(query, options));
    const text = records(found.results, call.values["time-zone"]);
    return { json: found, text, notes: caveats(found.results.length, found) };
  },
});
