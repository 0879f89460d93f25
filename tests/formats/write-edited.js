// node tests/formats/write-edited.js FOLDER: writes a small store in which much was edited, erased or left unfinished.
// It runs against a release, as writing.js says.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "purrsist";
import { BEES, factOf, LEEDS, say, story } from "../support/facts.js";
import { scriptedLlm } from "../support/llm.js";
import { temporaryFolder } from "../support/setup.js";
import { contents, OPTIONS } from "./contents.js";
import { exported, keep, pictured } from "./writing.js";

const storage = { path: temporaryFolder() };
const script = story();
const llm = await scriptedLlm(script);
const memory = await openMemory({ ...OPTIONS, storage, llm: llm.settings });
const chat = { conversation: "chat", infer: false };

await memory.add(pictured("picture", "A fence"), chat);
for (const text of ["A grey fence", "A grey fence at dusk", "Our grey fence at dusk"]) {
  await memory.update("picture", { text });
}
let reply = "Counting:";
await memory.add({ id: "streamed", role: "assistant", content: reply }, chat);
for (let n = 1; n <= 200; n++) await memory.update("streamed", { text: (reply += ` ${n}`) });

await memory.add({ id: "rated", content: "The soup was fine.", metadata: { stars: 3 } }, chat);
await memory.update("rated", { metadata: { stars: 4, tags: ["leek"] } });
await memory.update("rated", { text: "The soup was cold." });
await memory.revert({ change: (await memory.history("rated")).at(-1).change });

await memory.add({ id: "reused", content: "The gate code is brindlewick." }, chat);
keep("earlier.jsonl", await exported(memory));
await memory.delete("reused");
await memory.add({ id: "reused", content: "The gate has a key now." }, chat);

for (const statement of [BEES, LEEDS]) await say(memory, statement);
await memory.delete((await factOf(memory, BEES.fact)).id);
await memory.update((await factOf(memory, LEEDS.fact)).id, { immutable: true });
await memory.editBlock("user", { append: "Likes soup" });
await memory.flush();

script.intercept = () => ({ content: "That is no JSON." });
await memory.add({ id: "unread", content: "I play the oboe." }, { conversation: "music" });
await memory.flush().catch(() => {});

const other = await openMemory({ storage: "memory", embedder: false });
for (let n = 1; n <= 4; n++)
  await other.add({ id: `walk-${n}`, content: `I walked ${n} miles.` }, { conversation: "walks" });
const whole = await exported(other);
keep("interrupted.jsonl", whole);
await assert.rejects(memory.import(whole.slice(0, whole.indexOf("I walked 4"))));
await memory.idle();

keep("contents.json", JSON.stringify(await contents(memory)));
keep("export.jsonl", await exported(memory));
await Promise.all([memory.close(), other.close(), llm.close()]);
const file = readdirSync(storage.path).find((name) => name.endsWith(".sqlite"));
keep(file, readFileSync(join(storage.path, file)));
