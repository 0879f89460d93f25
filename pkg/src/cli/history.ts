// purrsist history

import type { HistoryEntry } from "../generated/types.js";
import { command } from "./command.js";
import { MEMORY, withExisting } from "./open.js";
import { oneWord } from "./parse.js";
import { clockOf } from "./records.js";
import { oneLine } from "./terminal.js";

export default command({
  usage: "ID [options]",
  about: "Shows each change of a record, the oldest first. A line begins with the number that `undo` takes.",
  options: MEMORY,
  async run({ positionals, values }) {
    const id = oneWord(positionals, "the id of one record");
    const entries = await withExisting(values, (memory) => memory.history(id));
    const clock = clockOf(values["time-zone"]);
    const line = ({ change, at, by, action, reverted, reason, before }: HistoryEntry) => {
      const more = before?.text === undefined ? reason : `Before: ${before.text}`;
      const what = reverted ? `${action} (undone)` : action;
      return [change ?? "-", clock.format(new Date(at)), by, what, oneLine(more)].join("\t");
    };
    return { json: entries, text: entries.map(line).join("\n") };
  },
});
