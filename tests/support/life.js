// A memory with a seeded past in which every kind of record and event occurs, and all that the API tells of one.
import { scriptedFunction } from "./llm.js";

const TOWNS = ["Ghent", "Turin", "Porto", "Leeds", "Osaka"];
const PETS = ["ferret", "parrot", "tortoise"];
const EVERYTHING = { kinds: ["message", "fact", "summary", "document"], allScopes: true, ended: true, limit: 10_000 };

/** A scripted model. `asked` counts what it was asked about. */
export function lifeLlm() {
  const llm = scriptedFunction({
    extract({ text }) {
      llm.asked++;
      return /^I (live|own)/.test(text) ? [text.replace(/^I (\w+)/, "User $1s")] : [];
    },
    decide({ text, known }) {
      llm.asked++;
      const target = text.includes("lives") && known.find((other) => other.includes("lives") && other !== text);
      return target ? { op: "UPDATE", target } : { op: "ADD" };
    },
    summarize: () => "They spoke of towns and pets.",
  });
  return Object.assign(llm, { asked: 0 });
}

export async function live(memory, seed, steps) {
  const random = (below) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * below);
  const pick = (items) => items[random(items.length)];
  const some = async (kind) => pick((await memory.list({ ...EVERYTHING, kinds: [kind] })).items);
  const at = () => new Date(Date.UTC(2024, random(12), 1 + random(28)));
  const where = () => ({
    at: at(),
    conversation: pick(["home", "work", undefined]),
    scope: pick([undefined, undefined, "play"]),
  });
  const say = (content) =>
    memory.add(
      [
        { content, speaker: pick(["Ann", undefined]) },
        { role: "assistant", content: "Noted." },
      ],
      where(),
    );
  const acts = [
    () => say(`I live in ${pick(TOWNS)}.`),
    () => say(`I own a ${pick(PETS)}.`),
    () => say(`I live in ${pick(TOWNS)}.`).then(() => memory.flush()),
    () => say(`I own a ${pick(PETS)}.`).then(() => memory.flush()),
    (n) =>
      memory.add(
        {
          content: [
            { type: "text", text: `照片 ${n}` },
            { type: "image", image: new Uint8Array([n]) },
          ],
        },
        {
          ...where(),
          metadata: { n: n / 3, deep: { id: null } },
          place: { document: "novel", position: n },
          infer: false,
        },
      ),
    (n) =>
      memory.add(
        [
          {
            role: "assistant",
            content: null,
            tool_calls: [{ id: `c${n}`, type: "function", function: { name: "look", arguments: "{}" } }],
          },
          { role: "tool", tool_call_id: `c${n}`, content: "Found." },
        ],
        where(),
      ),
    (n) =>
      memory.remember(`User keeps kiln ${n % 4}.`, {
        at: at(),
        immutable: n % 2 === 0,
        category: "craft",
        expiresAt: pick([undefined, "2025-01-01"]),
      }),
    (n) =>
      memory.addDocument("novel", [{ position: n * 10_000, text: `Part ${n}. ${"The whale swam on. ".repeat(150)}` }], {
        title: "Whale",
      }),
    (n) => memory.editBlock(pick(["user", "plan"]), { insert: `Note ${n}`, after: 0, description: `Notes ${n % 2}` }),
    (n) => memory.editBlock("user", { text: `Kept\nNew ${n}` }, { by: "model" }),
    (n) =>
      some("message").then((item) => item?.role === "user" && memory.update(item.id, { text: `I own a vase ${n}.` })),
    (n) =>
      some("fact").then(
        (item) => item && memory.update(item.id, pick([{ text: `User has idea ${n}.` }, { metadata: { n } }])),
      ),
    () => some("fact").then((item) => item && !item.validTo && memory.retire(item.id)),
    () => some(pick(["message", "fact", "document"])).then((item) => item && memory.delete(item.id)),
    async () => {
      const fact = await some("fact");
      const event = fact && pick(await memory.history(fact.id));
      if (event) await memory.revert({ change: event.change });
    },
    () => memory.consolidate(),
    async (n) => {
      const turn = (k) => ({
        role: k % 2 ? "assistant" : "user",
        content: `Turn ${n}.${k}. ${"We plan the garden beds. ".repeat(16)}`,
      });
      await memory.add(
        Array.from({ length: 10 }, (_, k) => turn(k)),
        { conversation: "long", infer: false },
      );
      await memory.window("long", { tokens: 1500 });
    },
  ];
  for (let n = 0; n < steps; n++) await (n < acts.length ? acts[n] : pick(acts))(n);
  await memory.flush();
  await memory.editBlock("user", { append: "Written after the last summary" });
}

/** Each store numbers its changes and revisions itself, so those are compared by their order. */
function ranked(value) {
  const seen = { change: new Set(), revision: new Set() };
  JSON.stringify(value, (key, field) => (Object.hasOwn(seen, key) && seen[key].add(field), field));
  const order = (key) => [...seen[key]].sort((a, b) => a - b);
  const ranks = { change: order("change"), revision: order("revision") };
  return JSON.parse(
    JSON.stringify(value, (key, field) => (Object.hasOwn(ranks, key) ? ranks[key].indexOf(field) : field)),
  );
}

export async function told(memory) {
  const all = { items: (await memory.list(EVERYTHING)).items, got: [], histories: [], blocks: [], reads: [] };
  for (const { id } of all.items) {
    all.got.push(await memory.get(id), await memory.around(id).catch((error) => error.code));
    all.histories.push(await memory.history(id));
  }
  const knownAt = all.items.map((item) => item.knownAt).sort()[all.items.length >> 1];
  const now = "2026-01-01";
  for (const scope of [undefined, "play"]) {
    for (const block of await memory.blocks({ scope }))
      all.blocks.push(block, await memory.blockHistory(block.name, { scope }));
    for (const clock of [{}, { asOf: "2024-07-01" }, { knownAt }, { upTo: { document: "novel", position: 9 } }]) {
      all.reads.push((await memory.list({ kinds: ["message", "fact"], scope, limit: 10_000, ...clock })).items);
      for (const query of ["Where do I live?", "parrot kiln whale"]) {
        all.reads.push(
          (await memory.search(query, { kinds: ["message", "fact", "document"], scope, now, ...clock })).results,
        );
      }
    }
  }
  all.window = await memory.window("long", { tokens: 4000, recall: { tokens: 0 } });
  all.conversations = await memory.conversations();
  return ranked(all);
}

export const exported = (memory, options) => new Response(memory.export(options)).text();

/** An export's lines, to compare between stores. An import keeps only the tombstones of its erasures. */
export async function journal(memory) {
  const lines = (await exported(memory))
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const tombstones = lines.flatMap(({ records = [], marks = [] }) => [
    ...records.map((it) => it.split("@")[0]),
    ...marks,
  ]);
  const erasures = tombstones.toSorted().map((key) => ({ type: "erasure", key }));
  return ranked([...lines.filter((line) => line.type !== "erasure"), ...erasures]);
}
