// node tests/formats/write.js FOLDER: writes a store, its export and what both must read as.
// It is run once for each format version, against a release, as writing.js says.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "purrsist";
import { BEES, LEEDS, PORTO, say, story } from "../support/facts.js";
import { scriptedFunction } from "../support/llm.js";
import { temporaryFolder } from "../support/setup.js";
import { contents, OPTIONS } from "./contents.js";
import { exported, keep } from "./writing.js";

const storage = { path: temporaryFolder() };
const SISTER = {
  said: "My sister Margo works at the observatory.",
  fact: {
    text: "User's sister Margo works at the observatory",
    entities: [{ name: "Margo" }, { name: "observatory" }],
    triples: [["Margo", "works at", "observatory"]],
  },
  at: "2024-04-01T12:00:00.000Z",
};
const memory = await openMemory({ ...OPTIONS, storage, llm: scriptedFunction(story(SISTER)) });

for (const statement of [LEEDS, BEES, SISTER, PORTO]) await say(memory, statement);
const pinned = await memory.remember("User is allergic to wasps", { immutable: true, category: "health" });
await memory.update(pinned.id, { metadata: { checked: true } });
const { id } = await memory.remember("User is learning the oboe", { at: "2024-05-01", expiresAt: "2099-01-01" });
await memory.retire(id);
await memory.revert({ change: (await memory.history(id)).at(-1).change });

const call = { id: "call-1", type: "function", function: { name: "tide", arguments: '{"port":"Leixões"}' } };
await memory.add(
  [
    { role: "system", content: "Answer briefly." },
    { id: "parts", speaker: "Skipper", content: [{ type: "text", text: "When is high tide? 潮汐 🌊" }] },
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: "call-1", content: "14:05" },
    { id: "edited", role: "assistant", content: "At two." },
    { id: "erased", content: "The mooring code is brindlewick." },
  ],
  { conversation: "tides", scope: "boat", metadata: { trip: { day: 2 } }, infer: false },
);
await memory.update("edited", { text: "At five past two." });
await memory.delete("erased");
await memory.add(["A question with no conversation?", { role: "assistant", content: "And its answer." }], {
  infer: false,
});

await memory.addDocument("almanac", [{ position: 100, text: "Spring tides follow the new moon." }], {
  title: "Almanac",
});
await memory.add("So that is why.", { place: { document: "almanac", position: 140 }, infer: false });
await memory.editBlock("user", { append: "Prefers metric units\nSails on Sundays" });
await memory.editBlock("user", { replace: "Sundays", with: "Saturdays" }, { by: "model" });
await memory.editBlock("route", { text: "Porto, then Vigo", description: "Where to next", pinned: false });

// Enough records for a summary and for snapshots.
const turn = (_, n) => ({ id: `log-${n}`, role: n % 2 ? "assistant" : "user", content: `Log entry ${n}.` });
await memory.add(Array.from({ length: 1_030 }, turn), { conversation: "log", infer: false });
await memory.window("log", { tokens: 1_000 });
await memory.consolidate();
await memory.flush();

keep("contents.json", JSON.stringify(await contents(memory)));
keep("export.jsonl", await exported(memory));
await memory.close();
const file = readdirSync(storage.path).find((name) => name.endsWith(".sqlite"));
keep(file, readFileSync(join(storage.path, file)));
