// purrsist extract

import { llmOf, store, WRITING } from "./background.js";
import { command, UsageError } from "./command.js";
import { FILTER, filterOf } from "./filters.js";
import { MEMORY, withExisting } from "./open.js";
import { counted } from "./terminal.js";

export default command({
  usage: "[filter options] [options]",
  about: "Has the LLM extract facts from messages that were imported without --infer. --dry-run tells the cost first.",
  examples: ["--since 2025-01-01 --dry-run"],
  options: {
    "dry-run": { help: "Give the estimate, and send nothing" },
    ...FILTER,
    scope: { value: "NAME", multiple: true, help: "Only this scope" },
    ...WRITING,
    ...MEMORY,
  },
  async run(call) {
    const { positionals, values } = call;
    if (positionals.length > 0) throw new UsageError("Choose messages with a filter, such as --conversation ID.");
    if (!(await llmOf(values))) throw new UsageError("Name the LLM with --llm-model.");
    const options = { filter: filterOf(values, { scope: values.scope }), dryRun: values["dry-run"] };
    const json = await withExisting(values, (memory) => memory.extractFacts(options));
    const cost = `about ${counted(json.calls, "call")} and ${counted(json.tokens, "token")}`;
    const text = `${counted(json.messages, "message")} ${options.dryRun ? "would" : "will"} take ${cost}.`;
    if (options.dryRun) return { json, text };
    const [, afterwards] = await store(call, async () => {});
    return { json, text, afterwards };
  },
});
