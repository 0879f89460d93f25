/** Adds enough messages for one graph and returns how many there are. It travels as source text. */
export async function sealSegment({ openMemory }) {
  let angle = 0;
  const embed = (texts) => texts.map(() => [Math.cos(++angle), Math.sin(angle)]);
  const memory = await openMemory({ storage: "memory", embedder: { id: "circle", dimensions: 2, embed } });
  await memory.add(Array.from({ length: 10_000 }, (_, i) => ({ role: "user", content: `Note ${i % 50}` })));
  await memory.idle();
  const { segments } = await memory.stats();
  await memory.close();
  return segments;
}
