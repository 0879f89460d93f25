// Fills a store with `mem0ai/oss`, copies it both ways, and prints what Mem0 holds and what each copy reported.
// Arguments: the URL of `mem0ai/oss`, its config as JSON, and the folder to copy into.
import { openMemory } from "purrsist";
import { copyFromMem0, Memory } from "purrsist/mem0";

const mem0 = new (await import(process.argv[2])).Memory(JSON.parse(process.argv[3]));
const options = { storage: { path: process.argv[4] }, embedder: false };

const notes = Array.from({ length: 130 }, (_, n) => ({ role: "user", content: `Note ${n}` }));
await mem0.add(notes, { userId: "alice", infer: false });
const bob = { userId: "bob", infer: false };
const { results } = await mem0.add("Tea", { ...bob, agentId: "chef", runId: "r1", metadata: { stars: 2 } });
await mem0.add("Parking spot twelve", { ...bob, expirationDate: "2020-01-01" });
await mem0.add("Always warm up first", { agentId: "coach", infer: false });
await mem0.update(results[0].id, "Tea with lemon");

const library = new Memory({ purrsist: options });
const own = (user) => openMemory({ ...options, user });
const seen = {
  held: (await mem0.getAll({ filters: { user_id: "*" }, topK: 5000, showExpired: true })).results,
  library: await copyFromMem0(mem0, library),
  again: await copyFromMem0(mem0, library, { users: ["bob"] }),
  refused: await copyFromMem0(mem0, own).catch((error) => error.message),
  own: await copyFromMem0(mem0, own, { unowned: "shared" }),
};
console.log(JSON.stringify(seen));
