// purrsist sync

import { command, UsageError } from "./command.js";
import { unlessInterrupted } from "./interrupt.js";
import { MEMORY, withMemory } from "./open.js";
import { refuseWords } from "./parse.js";
import { counted } from "./terminal.js";

export default command({
  usage: "--sync-url URL [options]",
  about:
    "Sends what is new here, and fetches what the other devices have sent. It needs $PURRSIST_KEY and $PURRSIST_SYNC_TOKEN.",
  examples: ["--sync-url https://memory.example.com"],
  options: MEMORY,
  async run({ positionals, values, progress, note }) {
    refuseWords(positionals);
    if (!values["sync-url"]) throw new UsageError("Name the relay with --sync-url.");
    return withMemory(values, async (memory) => {
      memory.on("sync", ({ unsent }) => progress(unsent > 0 ? `Sending ${counted(unsent, "change")}` : "Syncing"));
      memory.on("error", ({ code, message }) => code === "format_too_new" && note(message));
      await unlessInterrupted(memory.sync());
      const { sync, messages, facts } = await memory.stats();
      const text = `In sync: ${counted(messages, "message")} and ${counted(facts, "fact")}.`;
      return { json: { ...sync, messages, facts }, text };
    });
  },
});
