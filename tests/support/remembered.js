// A reader's past, as an exported file, and the ways around the screen "What I remember".
import { buffer } from "node:stream/consumers";
import { openMemory } from "purrsist";
import { factsFrom, rivals, scriptedLlm } from "./llm.js";

const fact = (text, ...triples) => ({
  text,
  triples: triples.map(([subject, relation, object]) => ({ subject, relation, object })),
  entities: [...new Set(triples.flatMap(([subject, , object]) => [subject, object]))]
    .filter((name) => name !== "User")
    .map((name) => ({ name, aliases: [] })),
});

const ORCHARD = { book: "orchard", title: "The Winter Orchard", chapter: "Grafting" };
const SALT = { book: "salt", title: "A Year of Salt", chapter: "Low Water" };

export const UNREAD = "The gardener had poisoned the quince himself.";

const PAST = [
  {
    at: "2024-02-01",
    from: ORCHARD,
    type: "chat",
    said: "I live in Leeds, so this frost feels familiar.",
    fact: fact("User lives in Leeds", ["User", "lives in", "Leeds"]),
  },
  { at: "2024-02-03", from: ORCHARD, type: "highlight", said: "A tree keeps every dry summer it has ever had." },
  {
    at: "2024-03-09",
    from: ORCHARD,
    type: "note",
    said: "My sister Margo keeps bees, and hums just like this.",
    fact: fact("User's sister Margo keeps bees", ["User", "sister", "Margo"], ["Margo", "keeps", "bees"]),
  },
  {
    at: "2025-05-01",
    from: SALT,
    type: "chat",
    said: "I live in Porto now, by the river.",
    fact: fact("User lives in Porto now", ["User", "lives in", "Porto"]),
  },
  {
    at: "2025-06-12",
    from: SALT,
    type: "chat",
    said: "Margo's husband Tobias works at Halvorsen.",
    fact: fact(
      "Margo's husband Tobias works at Halvorsen",
      ["Margo", "husband", "Tobias"],
      ["Tobias", "works at", "Halvorsen"],
    ),
  },
  { at: "2025-06-14", from: SALT, type: "note", said: "The puppy chewed my copy at <b>this</b> very page." },
];

export const PAST_SCRIPT = {
  extract: factsFrom(Object.fromEntries(PAST.filter((past) => past.fact).map((past) => [past.said, past.fact]))),
  decide: rivals({ "User lives in Porto now": "User lives in Leeds" }),
};

let exported;

/** Six memories of two books, the four facts that the scripted LLM drew from them, and one unread passage. */
export const pastFile = () => (exported ??= exportPast());

export async function exportPast() {
  const llm = await scriptedLlm(PAST_SCRIPT);
  const memory = await openMemory({ storage: "memory", embedder: false, timeZone: "UTC", llm: llm.settings });
  try {
    await memory.addDocument(ORCHARD.book, [{ text: UNREAD, position: 9000 }], { title: ORCHARD.title });
    for (const [index, { at, from, type, said }] of PAST.entries()) {
      await memory.add(said, {
        at: `${at}T12:00Z`,
        conversation: type === "chat" ? `chat:${from.book}` : undefined,
        place: { document: from.book, position: 100 * index },
        metadata: { type, ...from },
        infer: type !== "highlight",
      });
      await memory.flush();
    }
    const [passage] = (await memory.list({ kinds: ["document"] })).items;
    return { buffer: await buffer(memory.export()), unreadId: passage.id };
  } finally {
    await memory.close();
    await llm.close();
  }
}

export const showTab = (page, name) => page.getByRole("tab", { name }).click();

export async function importFile(page, content) {
  await showTab(page, "Storage");
  const file = { name: "memories.jsonl", mimeType: "application/jsonl", buffer: content };
  await page.getByLabel("An exported file").setInputFiles(file);
}

export async function importPast(page, past = pastFile()) {
  await importFile(page, (await past).buffer);
  await page.getByText(/^Imported [1-9]/).waitFor();
}

export async function search(page, query) {
  await showTab(page, "Memories");
  // The rows of the last search, or of none, stay until typing has paused.
  const results = page.getByRole("tabpanel").locator("> ol");
  await page.getByRole("searchbox").fill("");
  await results.waitFor({ state: "detached" });
  await page.getByRole("searchbox").fill(query);
  await results.waitFor({ state: "attached" });
}

/** The rows of the open tab. */
export const rows = (page) => page.getByRole("tabpanel").locator("> :is(ul, ol) > li");

/** Waits for a row of the storage card to say `value`. */
export async function storageSays(page, term, value) {
  await showTab(page, "Storage");
  await page.locator(`dt:text-is("${term}") + dd`, { hasText: value }).waitFor();
}
