// Holds a memory to a plain list of records: under random operations, and while each write fails in turn.
// It needs nothing of Node, so it also runs in a browser and in a Durable Object.
import { seeded } from "./store-suite.js";

/** Vectors from a text's letters. They mean nothing, and give the background its rows to write. */
export const letters = {
  id: "letters",
  dimensions: 8,
  embed: (texts) =>
    texts.map((text) => {
      const vector = Array(8).fill(0.5);
      for (const letter of text) vector[letter.codePointAt(0) % 8]++;
      return vector;
    }),
};

function same(actual, expected, what) {
  const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value));
  if (got !== wanted) throw new Error(`${what}: expected ${wanted}, got ${got}`);
}

const essence = ({ id, text, conversation, metadata }) => [id, text, conversation, metadata?.shelf];
const contents = async (memory) => (await memory.list({ kinds: ["message"], limit: 10_000 })).items.map(essence);

/** What each method should make of the list of messages, the oldest first. */
const RULES = {
  add: (list, messages, { conversation }) => [
    ...list,
    ...messages
      .filter(({ id }) => !list.some((known) => known.id === id))
      .map(({ id, content, metadata }) => ({ id, text: content, conversation, metadata })),
  ],
  update: (list, id, changes) => list.map((known) => (known.id === id ? { ...known, ...changes } : known)),
  delete: (list, id) => list.filter((known) => known.id !== id),
  rewind(list, id) {
    const from = list.findIndex((known) => known.id === id);
    return list.filter((known, index) => index < from || known.conversation !== list[from].conversation);
  },
  forget: (list, { conversation, metadata }) =>
    list.filter((known) => (metadata ? known.metadata.shelf !== metadata.shelf : known.conversation !== conversation)),
  clear: () => [],
  idle: (list) => list,
  flush: (list) => list,
};

const START = Date.UTC(2025, 0, 1);
const message = (n, content, shelf = 0) => ({
  id: `m${n}`,
  role: "user",
  content,
  at: START + n * 60_000,
  metadata: { shelf },
});

/** Two handles, each from `open(options)`, take random turns on one store. Returns how often each thing was done. */
export async function followsReference(open, seed, steps) {
  const random = seeded(seed);
  const pick = (items) => items[random(items.length)];
  const options = { embedder: letters };
  const handles = [await open(options), await open(options)];
  const [done, codes] = [{}, []];
  let [list, serial] = [[], 0];

  /** Each text has a word that no other has. */
  const text = () => {
    codes.push(`zq${codes.length}x`);
    return `${pick(["The kettle", "小猫", "A ferry 🚢", "Crème brûlée"])} ${codes.at(-1)} ${"again ".repeat(random(4) ** 4)}`;
  };
  const add = () => [
    "add",
    Array.from({ length: 1 + random(4) }, () => message(serial++, text(), random(6))),
    { conversation: `c${random(6)}` },
  ];
  const again = ({ id, text: content, metadata, conversation }) => [
    "add",
    [message(Number(id.slice(1)), content, metadata.shelf)],
    { conversation },
  ];
  const choices = [
    [10, add],
    [1, again],
    [3, ({ id }) => ["update", id, { text: text() }]],
    [1, ({ id }) => ["update", id, { metadata: { shelf: random(6) } }]],
    [2, ({ id }) => ["delete", id]],
    [1, () => ["delete", `m${random(serial)}`]],
    [1, ({ id }) => ["rewind", id]],
    [1, () => ["forget", random(2) ? { conversation: `c${random(6)}` } : { metadata: { shelf: random(6) } }]],
    [1, () => (random(4) ? add() : ["clear"])],
    [2, () => ["idle"]],
    [3, () => ["reopen"]],
  ].flatMap(([weight, choice]) => Array(weight).fill(choice));

  try {
    for (let step = 0; step < steps; step++) {
      const [method, ...args] = list.length > 0 ? pick(choices)(pick(list)) : add();
      const [side, where] = [random(2), `seed ${seed}, step ${step}, ${method}`];
      done[method] = (done[method] ?? 0) + 1;
      if (method === "reopen") {
        await handles[side].close();
        handles[side] = await open(options);
      } else {
        await handles[side][method](...args);
        list = RULES[method](list, ...args);
      }
      // Not every time, so that a handle also falls several commits behind.
      if (random(2) && step < steps - 1) continue;
      const [reader, code] = [pick(handles), pick(codes)];
      same(await contents(reader), list.map(essence), where);
      const { results } = await reader.search(code, { limit: 20 });
      const holders = (items) => items.filter((item) => item.text.includes(code)).map(({ id }) => id);
      same(holders(results), holders(list), `${where}, search for ${code}`);
    }
    await assertSound(handles[0], `seed ${seed}`);
  } finally {
    for (const handle of handles) await handle.close();
  }
  return done;
}

async function assertSound(memory, where) {
  await memory.flush();
  const { errors, pending, passages, vectors } = await memory.stats();
  same([errors, pending, vectors], [[], { embed: 0, llm: 0 }, passages], where);
  same((await memory.doctor()).problems, [], where);
}

const factOf = (text) => text.replace(/^I keep/, "User keeps").replace(/\.$/, "");

/** An `llm` function that makes a fact of each "I keep …". */
export function keeper({ messages }) {
  const task = JSON.parse(messages.findLast(({ role }) => role === "user").content);
  if (task.cases) return JSON.stringify({ decisions: task.cases.map(({ n }) => ({ n, op: "ADD" })) });
  const kept = task.messages?.filter(({ text }) => text.startsWith("I keep"));
  if (!kept) return JSON.stringify({ summary: "The user talked." });
  return JSON.stringify({ facts: kept.map(({ n, text }) => ({ text: factOf(text), sources: [n] })) });
}

const SCRIPT = [
  ["add", [message(0, "I keep geese.")], { conversation: "a" }],
  ["clear"],
  ["add", [message(1, "I keep bees."), message(2, "I keep goats.", 1)], { conversation: "a" }],
  ["add", [message(3, "I keep hens."), message(4, "It rains."), message(5, "It pours.")], { conversation: "b" }],
  ["flush"],
  ["update", "m1", { text: "I keep wasps." }],
  ["forget", { metadata: { shelf: 1 } }],
  ["rewind", "m5"],
  ["delete", "m4"],
];

/** Whether the failed write lands, and whether the store then answers before the call has ended. */
export const FAILURES = {
  "before it lands": { lands: false, answers: true },
  "after it landed": { lands: true, answers: true },
  "after it landed, and the store stays down": { lands: true, answers: false },
};

/**
 * Runs the script once for each of its writes, those of the background included, and fails that write.
 * Returns how many writes there were.
 */
export async function failsEachWrite(openMemory, store, failure) {
  const { lands, answers } = FAILURES[failure];
  for (let doomed = 1; ; doomed++) {
    let [writes, down] = [0, false];
    const fail = () => Promise.reject(new Error("the disk hiccuped"));
    const storage = {
      get: (keys) => (down ? fail() : store.get(keys)),
      scan: (range) => (down ? fail() : store.scan(range)),
      async commit(batch) {
        if (down) return fail();
        if (++writes !== doomed) return store.commit(batch);
        if (lands) await store.commit(batch);
        down = !answers;
        return fail();
      },
    };
    const where = `write ${doomed} fails ${failure}`;
    const options = { user: where, embedder: letters, llm: keeper };
    const memory = await openMemory({ ...options, storage });
    let list = [];

    /** Repeats a call that the store failed, as an app would, unless it has taken effect. */
    const perform = async (method, ...args) => {
      const [before, after] = [list, (list = RULES[method](list, ...args))].map((state) => state.map(essence));
      for (let tries = 0; ; tries++) {
        const error = await memory[method](...args).then(
          () => undefined,
          (thrown) => thrown,
        );
        if (!error) return;
        same([error.code, lands && answers, tries < 3], ["storage_failed", false, true], `${where}: ${error.message}`);
        down = false;
        const now = await contents(memory);
        if (lands && method !== "flush" && JSON.stringify(now) === JSON.stringify(after)) return;
        same(now, before, `${where}, ${method}`);
      }
    };
    try {
      for (const call of [...SCRIPT, ["flush"]]) await perform(...call);
    } finally {
      await memory.close();
    }

    const { get, scan, commit } = store;
    const intact = { get: get.bind(store), scan: scan.bind(store), commit: commit.bind(store) };
    const reopened = await openMemory({ ...options, storage: intact });
    try {
      same(await contents(reopened), list.map(essence), where);
      const facts = (await reopened.list({ kinds: ["fact"] })).items.map(({ text }) => text);
      same(facts.toSorted(), list.map(({ text }) => factOf(text)).toSorted(), where);
      await assertSound(reopened, where);
    } finally {
      await reopened.close();
    }
    if (writes < doomed) return writes;
  }
}
