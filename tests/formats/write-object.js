// node tests/formats/write-object.js FOLDER: writes the Durable Objects of a Worker with one user, on workerd.
// It runs against a release, as writing.js says.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { connectMemory } from "purrsist";
import { BEES, LEEDS, PORTO, say, story } from "../support/facts.js";
import { scriptedLlm } from "../support/llm.js";
import { startWorker } from "../support/workerd.js";
import { llmVars } from "../worker/app/start.js";
import { contents, OPTIONS } from "./contents.js";
import { exported, keep, pictured } from "./writing.js";

const llm = await scriptedLlm(story());
const worker = await startWorker({ model: true, vars: llmVars(llm) });
const memory = await connectMemory({ url: worker.url, token: worker.secret, user: OPTIONS.user });

for (const statement of [LEEDS, BEES, PORTO]) await say(memory, statement);
const { id } = await memory.remember("User is learning the oboe", { at: "2024-05-01" });
await memory.retire(id);
await memory.revert({ change: (await memory.history(id)).at(-1).change });
await memory.add(
  [
    { id: "puppy", content: "I adopted a puppy.", metadata: { age: { weeks: 9 } } },
    pictured("picture", "Our fence"),
    { id: "edited", role: "assistant", content: "At two." },
    { id: "erased", content: "The mooring code is brindlewick." },
  ],
  { conversation: "home", infer: false },
);
await memory.update("edited", { text: "At five past two." });
await memory.editBlock("user", { append: "Sails on Sundays" });
await memory.editBlock("user", { replace: "Sundays", with: "Saturdays" }, { by: "model" });
keep("earlier.jsonl", await exported(memory));
await memory.delete("erased");
await memory.consolidate();
await memory.flush();

keep("contents.json", JSON.stringify(await contents(memory)));
keep("stats.json", JSON.stringify(await memory.stats()));
await Promise.all([worker.stop(), llm.close()]);
for (const name of readdirSync(worker.folder, { recursive: true }).filter((file) => file.endsWith(".sqlite"))) {
  // Workerd was killed, so its last writes are in the log, which is many times the size of the file.
  new Database(join(worker.folder, name)).exec("PRAGMA wal_checkpoint(TRUNCATE)");
  keep(name, readFileSync(join(worker.folder, name)));
}
