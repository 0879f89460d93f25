// purrsist stats

import { command } from "./command.js";
import { locate, MEMORY, withExisting } from "./open.js";
import { refuseWords } from "./parse.js";
import { byteSize, counted, oneLine, table } from "./terminal.js";

const figure = (count: number) => count.toLocaleString("en");

export default command({
  usage: "[options]",
  about: "Counts what the memory holds.",
  options: MEMORY,
  async run({ positionals, values }) {
    refuseWords(positionals);
    const { user, storage } = locate(values);
    // With no model and no LLM, nothing counts as pending. That would mislead, so it is left out.
    const { pending: _, ...stats } = await withExisting(values, (memory) => memory.stats());
    const { calls, inputTokens, outputTokens } = stats.llm;
    const rows: [string, string | false][] = [
      ["User", user],
      ["Storage", storage.path],
      ["Messages", figure(stats.messages)],
      ["Conversations", figure(stats.conversations)],
      ["Facts", figure(stats.facts) + (stats.endedFacts > 0 ? `, and ${figure(stats.endedFacts)} that ended` : "")],
      ["Documents", stats.documents > 0 && counted(stats.documents, "passage")],
      ["Vectors", `${figure(stats.vectors)} for ${counted(stats.passages, "passage")}`],
      ["Model", stats.model ?? "none"],
      ["Size", byteSize(stats.bytes)],
      ["LLM", calls > 0 && `${counted(calls, "call")}, ${figure(inputTokens)} tokens in, ${figure(outputTokens)} out`],
      ["Unsent", stats.sync !== undefined && counted(stats.sync.unsent, "change")],
      ["Failed jobs", stats.failed > 0 && figure(stats.failed)],
      ...stats.errors.map(({ message }): [string, string] => ["Error", message]),
    ];
    const text = table(rows.flatMap(([name, value]) => (value ? [[name, oneLine(value)] as [string, string]] : [])));
    return { json: { user, storage: storage.path, ...stats }, text };
  },
});
