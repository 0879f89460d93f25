// The conformance suite of the `Store` contract. It imports nothing, so it also runs in a browser.
//
// Each case takes `open`, which opens one more handle on a store that was empty when the case began.

const bytes = (value) => (typeof value === "string" ? new TextEncoder().encode(value) : Uint8Array.from(value));
const hex = (value) => value && Array.from(value, (byte) => byte.toString(16).padStart(2, "0")).join("");
const text = (value) => value && new TextDecoder().decode(value);

const put = (key, value) => ({ type: "put", key: bytes(key), value: bytes(value) });
const remove = (key) => ({ type: "delete", key: bytes(key) });
const removeRange = (start, end) => ({ type: "deleteRange", start: bytes(start), end: bytes(end) });

const commit = (store, writes, { key = "never set", value, erases = false } = {}) =>
  store.commit({ guard: { key: bytes(key), value: value === undefined ? value : bytes(value) }, writes, erases });
const get = async (store, ...keys) => (await store.get(keys.map(bytes))).map(text);
const scan = (store, start = [0], end = [255, 255, 255], limit = 1e6) =>
  store.scan({ start: bytes(start), end: bytes(end), limit });
const keysOf = async (...args) => (await scan(...args)).map(([key]) => text(key));

function same(actual, expected) {
  const [got, wanted] = [actual, expected].map((value) =>
    JSON.stringify(value, (_, v) => (v === undefined ? "(none)" : v)),
  );
  if (got !== wanted) throw new Error(`expected ${wanted.slice(0, 300)}, got ${got.slice(0, 300)}`);
}

/** Returns a function that gives whole numbers below its argument, the same ones for the same seed. */
export function seeded(seed) {
  return (below) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
}

export const storeCases = {
  async "an empty store has no values and no entries"(open) {
    const store = await open();
    same([await get(store, "a"), await get(store), await scan(store)], [[undefined], [], []]);
  },

  async "get answers in the order of the keys, and tells an empty value from none"(open) {
    const store = await open();
    same(await commit(store, [put("a", "1"), put("b", "")]), true);
    same(await get(store, "b", "x", "a", "a"), ["", undefined, "1", "1"]);
  },

  async "keys and values come back as Uint8Array"(open) {
    const store = await open();
    await commit(store, [put("a", "1")]);
    const all = [...(await store.get([bytes("a")])), ...(await scan(store)).flat()];
    same(
      all.map((value) => value instanceof Uint8Array),
      [true, true, true],
    );
  },

  async "keys are ordered as unsigned bytes, a prefix first"(open) {
    const store = await open();
    const ordered = [[0], [0, 0], [0, 255], [1], [65], [97], [127], [128], [255], [255, 0]];
    await commit(
      store,
      ordered.toReversed().map((key) => put(key, "")),
    );
    same(
      (await scan(store)).map(([key]) => [...key]),
      ordered,
    );
  },

  async "a scan includes its start, excludes its end and stops at its limit"(open) {
    const store = await open();
    await commit(
      store,
      [..."abcde"].map((key) => put(key, key)),
    );
    same(await keysOf(store, "b", "d"), ["b", "c"]);
    same(await keysOf(store, "a", "z", 2), ["a", "b"]);
    same(await keysOf(store, "a", "z", 2 ** 32 - 1), [..."abcde"]);
    same(
      [await keysOf(store, "a", "z", 0), await keysOf(store, "b", "b"), await keysOf(store, "d", "b")],
      [[], [], []],
    );
  },

  async "writes apply in order"(open) {
    const store = await open();
    await commit(store, [put("a", "1"), put("a", "2"), put("b", "1"), remove("b"), remove("x")]);
    await commit(store, [put("c", "1"), put("d", "1"), removeRange("c", "e"), put("d", "2")]);
    same(await get(store, "a", "b", "c", "d"), ["2", undefined, undefined, "2"]);
  },

  async "a deleted range keeps its end, and an empty range deletes nothing"(open) {
    const store = await open();
    await commit(
      store,
      [..."abcd"].map((key) => put(key, key)),
    );
    await commit(store, [removeRange("b", "d"), removeRange("a", "a"), removeRange("z", "a")], { erases: true });
    same(await keysOf(store), ["a", "d"]);
  },

  async "a commit whose guard fails writes nothing"(open) {
    const store = await open();
    await commit(store, [put("head", "12"), put("empty", "")]);
    const wrong = [
      { key: "head" },
      { key: "head", value: "1" },
      { key: "head", value: "13" },
      { key: "empty" },
      { key: "x", value: "" },
    ];
    for (const guard of wrong) same(await commit(store, [put("a", "1"), remove("head")], guard), false);
    same(await keysOf(store), ["empty", "head"]);
    same(await commit(store, [put("head", "13")], { key: "head", value: "12" }), true);
  },

  async "of commits that race on one guard, exactly one wins"(open) {
    const stores = [await open(), await open(), await open()];
    const race = [...stores, ...stores].map((store, i) =>
      commit(store, [put("head", `${i}`), put(`by ${i}`, "")], { key: "head" }),
    );
    const won = await Promise.all(race);
    same(won.filter(Boolean).length, 1);
    same(await keysOf(stores[0]), [`by ${won.indexOf(true)}`, "head"]);
  },

  async "a read never sees half of a commit"(open) {
    const [writer, reader] = [await open(), await open()];
    for (let i = 0; i < 20; i++) {
      const [, [a, z]] = await Promise.all([
        commit(writer, [put("a", `${i}`), put("z", `${i}`)]),
        get(reader, "a", "z"),
      ]);
      same(a, z);
    }
  },

  async "what was committed is there after reopening"(open) {
    const store = await open();
    await commit(store, [put("a", "1")]);
    await store.close?.();
    same(await get(await open(), "a"), ["1"]);
  },

  async "a value of nearly a megabyte comes back whole"(open) {
    const store = await open();
    const random = seeded(1);
    const value = Uint8Array.from({ length: 999_999 }, () => random(256));
    await commit(store, [put("a", value)]);
    same(hex((await store.get([bytes("a")]))[0]), hex(value));
  },

  async "the store shares no buffer with its caller"(open) {
    const store = await open();
    const buffer = bytes("xkeyvaluex");
    await commit(store, [{ type: "put", key: buffer.subarray(1, 4), value: buffer.subarray(4, 9) }]);
    for (const held of [buffer, ...(await store.get([bytes("key")])), ...(await scan(store)).flat()]) held.fill(0);
    same(await get(store, "key"), ["value"]);
  },

  async "random batches leave what a plain map would hold"(open) {
    const store = await open();
    const random = seeded(7);
    const model = new Map();
    for (let round = 0; round < 30; round++) {
      const writes = Array.from({ length: 200 }, () => {
        const [key, kind] = [[random(250), random(40)], random(200)];
        if (kind === 0) return removeRange(key, [key[0] + random(6), random(40)]);
        return kind < 30
          ? remove(key)
          : put(
              key,
              Array.from({ length: random(60) }, () => random(256)),
            );
      });
      if (round === 24) writes.push(removeRange([0, 20], [249]));
      for (const { type, key, value, start, end } of writes) {
        if (type === "put") model.set(hex(key), hex(value));
        else if (type === "delete") model.delete(hex(key));
        else for (const held of model.keys()) if (held >= hex(start) && held < hex(end)) model.delete(held);
      }
      await commit(store, writes, { erases: round % 4 === 0 });
      if (round % 5 !== 4) continue;
      const held = (await scan(store)).map((entry) => entry.map(hex));
      same(
        held,
        [...model].toSorted(([a], [b]) => (a < b ? -1 : 1)),
      );
    }
  },
};

/** Runs one case, and closes the handles that it left open. */
export async function runStoreCase(name, openHandle) {
  const left = new Set();
  try {
    await storeCases[name](async () => {
      const store = await openHandle();
      const handle = {
        get: (keys) => store.get(keys),
        scan: (range) => store.scan(range),
        commit: (batch) => store.commit(batch),
        close: () => left.delete(handle) && store.close?.(),
      };
      left.add(handle);
      return handle;
    });
  } finally {
    for (const handle of left) await handle.close();
  }
}
