// purrsist profile

import type { ProfileEntry } from "../generated/types.js";
import { command } from "./command.js";
import { VIEW, viewOf } from "./filters.js";
import { MEMORY, withExisting } from "./open.js";
import { present, refuseWords, wholeNumber } from "./parse.js";
import { clockOf } from "./records.js";
import { oneLine } from "./terminal.js";

export default command({
  usage: "[options]",
  about: "Shows the user's instructions, needs, tastes and circumstances, in their own words. It needs no LLM.",
  options: {
    limit: { value: "N", short: "n", help: "The most entries of each kind. Default: 100" },
    ...VIEW,
    ...MEMORY,
  },
  async run({ positionals, values }) {
    refuseWords(positionals);
    const options = { ...viewOf(values), ...present({ limit: wholeNumber("limit", values.limit) }) };
    const profile = await withExisting(values, (memory) => memory.profile(options));
    const clock = clockOf(values["time-zone"]);
    const line = ({ at, text }: ProfileEntry) => `  ${clock.format(new Date(at))}  ${oneLine(text)}`;
    const groups = Object.entries<ProfileEntry[]>(profile).filter(([, entries]) => entries.length > 0);
    const text = groups.map(([name, entries]) => [`${name}:`, ...entries.map(line)].join("\n")).join("\n\n");
    return { json: profile, text, notes: text ? [] : ["The profile is empty."] };
  },
});
