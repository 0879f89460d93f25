// One app, written for `mem0ai/oss`. It prints what each call gave, and ends without closing anything.
// Arguments: the URL of the module that exports `Memory`, and the config as JSON.
const { Memory } = await import(process.argv[2]);
const memory = Memory.fromConfig(JSON.parse(process.argv[3]));

const seen = {};
async function step(name, call) {
  return (seen[name] = await call.catch((error) => ({ threw: error instanceof Error })));
}
const alice = (filters, more) => ({ filters: { user_id: "alice", ...filters }, ...more });
const note = (text, options) => memory.add(text, { userId: "alice", infer: false, ...options });

const chat = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "I keep bees on the roof." },
  { role: "assistant", content: "That sounds lovely." },
];
const hobby = () => ({ userId: "alice", metadata: { topic: "hobby", stars: 5 } });
const inferred = await step("add", memory.add(chat, hobby()));
const fact = inferred.results[0].id;
await step("add the same again", memory.add("I keep bees on the roof.", hobby()));
await step("add small talk", memory.add("Good morning!", { userId: "alice" }));
const noted = await step(
  "add verbatim",
  note("Tea with lemon", { runId: "r1", metadata: { topic: "Food", stars: 2 } }),
);
const tea = noted.results[0].id;
await step("add a chat verbatim", note(chat, { userId: "bob", agentId: "coach" }));
await step("add for an agent", memory.add("Always warm up first", { agentId: "coach", infer: false }));
await step("add for a run", memory.add("Ticket 77 is open", { runId: "r2", infer: false }));
await step("add what has expired", note("Parking spot twelve", { expirationDate: "2020-01-01" }));
await step("add for nobody", memory.add("Whose is this?", {}));
await step("add nothing", memory.add([], { userId: "alice" }));
await step("add with a bad day", note("Soon", { expirationDate: "2021-02-30" }));

await step("get a fact", memory.get(fact));
await step("get a note", memory.get(tea));
await step("get what is not there", memory.get("nothing"));
await step("search", memory.search("bees on the roof", alice({}, { topK: 1 })));
await step("search with a filter", memory.search("tea with lemon", alice({ stars: { lt: 3 } })));
await step("search an agent", memory.search("always warm up first", { filters: { agent_id: "coach" }, topK: 1 }));
await step("search a stranger", memory.search("bees", { filters: { user_id: "carol" } }));
await step("search nobody", memory.search("bees", { filters: { topic: "hobby" } }));
await step("getAll", memory.getAll(alice()));
await step("getAll with the expired", memory.getAll(alice({}, { showExpired: true })));
await step("getAll of one", memory.getAll(alice({}, { topK: 1 })));
await step("getAll of none", memory.getAll(alice({}, { topK: 0 })));
await step("getAll of an agent", memory.getAll({ filters: { agent_id: "coach" } }));
await step("getAll of a run", memory.getAll({ filters: { run_id: "r2" } }));
for (const filter of [
  { run_id: "r1" },
  { topic: "hobby" },
  { topic: "*" },
  { topic: ["hobby", "work"] },
  { topic: { ne: "hobby" } },
  { topic: { nin: ["Food"] } },
  { topic: { contains: "oo" } },
  { topic: { icontains: "FOO" } },
  { stars: { gte: 5 } },
  { createdAt: { lt: "2020-01-01" } },
  { AND: [{ stars: { gt: 1 } }, { topic: { eq: "Food" } }] },
  { OR: [{ stars: 5 }, { stars: { in: [2] } }] },
  { NOT: [{ topic: "hobby" }] },
]) {
  await step(`filter ${JSON.stringify(filter)}`, memory.getAll(alice(filter)));
}

await step("update with text", memory.update(fact, "The user keeps wasps."));
await step("update the metadata", memory.update(tea, { metadata: { stars: 3, user_id: "bob" } }));
await step("update nothing", memory.update(tea, {}));
await step("update what is not there", memory.update("nothing", "Something"));
await step("getAll after updates", memory.getAll(alice()));
await step("history of a fact", memory.history(fact));
await step("history of a note", memory.history(tea));
await step("history of what is not there", memory.history("nothing"));

await step("delete", memory.delete(fact));
await step("delete again", memory.delete(fact));
await step("getAll after delete", memory.getAll(alice()));
await step("deleteAll of nobody", memory.deleteAll({}));
await step("deleteAll of an agent", memory.deleteAll({ agentId: "coach" }));
await step("getAll of the agent's user", memory.getAll({ filters: { user_id: "bob" } }));
await step("deleteAll of a user", memory.deleteAll({ userId: "alice" }));
await step("getAll after deleteAll", memory.getAll(alice({}, { showExpired: true })));
await step("getAll of the run that is left", memory.getAll({ filters: { run_id: "r2" } }));
await step("reset", memory.reset());
await step("getAll after reset", memory.getAll({ filters: { run_id: "r2" } }));
await step("add after reset", note("A new start"));

console.log(JSON.stringify(seen, (_, value) => (value === undefined ? "(undefined)" : value)));
