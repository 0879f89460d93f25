// A memory in which one word has reached every kind of row. `plant` travels as source text.
export const MARKER = "Quïllfrönd";
/** The marker as it was written, in lower case and folded. Each is cut short, as a stem might be. */
export const MARKER_FORMS = ["Quïllfr", "quïllfr", "quillfr"];

/** Fills a run of records and of words, so that they get snapshots. The marker is in the conversation "private". */
export async function plant(memory, marker) {
  await memory.add(`I keep ${marker} beetles.`, { conversation: "private", metadata: { hint: marker } });
  await memory.add("I keep bees.", { conversation: "public" });
  await memory.flush();
  const word = (n) => `lo${n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}mp`;
  const filler = Array.from({ length: 1100 }, (_, n) => ({ role: "user", content: `Shelf ${word(n)}` }));
  await memory.add(filler, { conversation: "filler", infer: false });
  await memory.flush();
  return (await memory.list({ kinds: ["fact"] })).items.map(({ text }) => text);
}

/** The letters of the tables in which an entry holds the marker. Entries are `[key, value]` in bytes. */
export function tablesHolding(entries) {
  const holding = entries.filter((entry) => MARKER_FORMS.some((form) => Buffer.concat(entry).includes(form)));
  return [...new Set(holding.map(([key]) => String.fromCodePoint(key[0])))].toSorted();
}
