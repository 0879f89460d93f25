// purrsist doctor

import { MemoryError } from "../error.js";
import type { Diagnosis, StoreProblem } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { command } from "./command.js";
import { MEMORY, withExisting, withMemory } from "./open.js";
import { refuseWords } from "./parse.js";
import { counted } from "./terminal.js";

const NEW_HEAD: StoreProblem = {
  what: "head",
  count: 1,
  repaired: true,
  message: "The head was unreadable, and was made again from the records.",
};

export default command({
  usage: "[options]",
  about: "Reads the whole store and says what is damaged. The exit code is 1 while a problem remains.",
  options: {
    repair: { help: "Have damaged vectors and indexes made again. No record is removed" },
    discard: { help: "Repair, and also erase the records that cannot be read" },
    ...MEMORY,
  },
  async run({ positionals, values, progress }) {
    refuseWords(positionals);
    const { discard = false, repair = discard } = values;
    const examine = (memory: Memory) => memory.doctor({ repair, discard });
    progress("Checking");
    const diagnosis = await withExisting(values, examine).catch(async (error: unknown): Promise<Diagnosis> => {
      if (!(repair && error instanceof MemoryError && error.code === "storage_damaged")) throw error;
      const rest = await withMemory(values, examine, { repair });
      return { ...rest, problems: [NEW_HEAD, ...rest.problems] };
    });

    const { ok, records, problems } = diagnosis;
    const left = problems.filter(({ repaired }) => !repaired);
    const lines = problems.map(
      ({ what, count, repaired, message }) => `${repaired ? "Repaired" : "Damaged"}: ${what} (${count}). ${message}`,
    );
    const verdict = ok ? "All is well." : `${counted(left.length, "problem")} left.`;
    const text = [...lines, `${counted(records, "intact record")}. ${verdict}`].join("\n");
    const notes = [
      left.some(({ what }) => what !== "records") && "--repair mends what is derived, and removes no record.",
      left.some(({ what }) => what === "records") && "--discard erases the unreadable records.",
    ].filter((note) => note !== false);
    return { json: diagnosis, text, notes, failed: !ok };
  },
});
