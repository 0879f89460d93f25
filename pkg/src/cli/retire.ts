// purrsist retire

import { command } from "./command.js";
import { MEMORY, withExisting } from "./open.js";
import { oneWord } from "./parse.js";
import { oneLine } from "./terminal.js";

export default command({
  usage: "ID [options]",
  about: "Marks a fact as no longer true, so that it is not recalled. Nothing is erased, and `undo` brings it back.",
  options: MEMORY,
  async run({ positionals, values }) {
    const id = oneWord(positionals, "the id of one fact");
    return withExisting(values, async (memory) => {
      const fact = await memory.retire(id);
      const ending = (await memory.history(id)).findLast(({ action, reverted }) => action === "retire" && !reverted);
      const notes = ending ? [`\`purrsist undo ${ending.change}\` brings it back.`] : [];
      return { json: fact, text: `No longer true: ${oneLine(fact.text)}`, notes };
    });
  },
});
