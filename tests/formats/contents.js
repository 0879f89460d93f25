// What the stores in these folders were opened with, and how they are read. `contents` also runs in a page.

const embed = async (texts) =>
  texts.map((text) => Array.from({ length: 4 }, (_, n) => Math.sin(text.length * (n + 1))));

export const OPTIONS = { user: "fixture", timeZone: "UTC", embedder: { id: "sines", dimensions: 4, embed } };

/** Every record with its history, and what is made of them, as plain JSON. */
export async function contents(memory) {
  const kinds = ["message", "fact", "summary", "document", "block"];
  const { items } = await memory.list({ kinds, allScopes: true, ended: true, limit: 10_000 });
  const records = {};
  for (const item of items) {
    const isFiller = /^log-\d{2,}$/.test(item.id);
    records[item.id] = isFiller
      ? item.text
      : { ...(await memory.get(item.id)), history: await memory.history(item.id) };
  }
  const all = {
    count: items.length,
    records,
    formerly: (await memory.list({ kinds: ["fact"], asOf: "2024-02-15" })).items.map((fact) => fact.text),
    blocks: await memory.blocks(),
    blockHistory: await memory.blockHistory("user"),
    graph: await memory.graph(),
    failed: await memory.failed(),
  };
  return JSON.parse(JSON.stringify(all, (_, value) => (value instanceof Uint8Array ? `Uint8Array(${value})` : value)));
}
