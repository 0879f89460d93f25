// purrsist undo

import { command, UsageError } from "./command.js";
import { MEMORY, withExisting } from "./open.js";
import { oneWord, present } from "./parse.js";
import { counted } from "./terminal.js";

export default command({
  usage: "CHANGE [options]",
  about: "Takes back one change, by its number in `history`. It cannot bring back what was erased.",
  examples: ["12"],
  options: { id: { value: "ID", help: "Undo it in this record alone" }, ...MEMORY },
  async run({ positionals, values }) {
    const change = oneWord(positionals, "the number of one change");
    if (!/^\d{1,9}$/.test(change)) {
      throw new UsageError(`A change is a number, not ${JSON.stringify(change)}. \`purrsist history ID\` lists them.`);
    }
    const options = present({ change: Number(change), id: values.id });
    const undone = await withExisting(values, (memory) => memory.revert(options));
    const text = undone.records > 0 ? `Undone in ${counted(undone.records, "record")}.` : "That was undone already.";
    return { json: undone, text };
  },
});
