// A writer to be killed, and the check of what it leaves. The writer travels as source text.
import assert from "node:assert/strict";

/** The full count with PURRSIST_TEST_KILLS=all, and a tenth of it otherwise. */
export const killCount = (all) => (process.env.PURRSIST_TEST_KILLS === "all" ? all : all / 10);

/** Adds three messages in one call and deletes the last, for ever. `tell` hears of each call that resolved. */
export async function writeForEver(memory, name, tell) {
  for (let n = 0; ; n++) {
    const id = `${name}.${n}`;
    const content = `Entry ${id} ${"and so on ".repeat((n % 5) ** 3)}`;
    await memory.add(["first", "second", "third"].map((part) => ({ id: `${id} ${part}`, content })));
    tell(`added ${id}`);
    await memory.delete(`${id} third`);
    tell(`deleted ${id}`);
  }
}

export async function whatIsLeft(memory) {
  const ids = [];
  for (let page = { cursor: undefined }, first = true; first || page.cursor; first = false) {
    page = await memory.list({ limit: 1000, cursor: page.cursor });
    ids.push(...page.items.map(({ id }) => id));
  }
  return { ids, problems: (await memory.doctor()).problems };
}

/** Returns how many calls took effect though their writer was killed before it could tell. */
export function assertNothingLost(told, { ids, problems }) {
  const [has, heard] = [new Set(ids), new Set(told)];
  const lost = told.filter((line) => {
    const [call, id] = line.split(" ");
    return call === "added" ? !has.has(`${id} first`) : has.has(`${id} third`);
  });
  const entries = [...new Set(ids.map((id) => id.split(" ")[0]))];
  const halves = entries.filter((id) => !has.has(`${id} first`) || !has.has(`${id} second`));
  assert.deepEqual({ lost, halves, problems }, { lost: [], halves: [], problems: [] });
  return entries.filter((id) => !heard.has(`${has.has(`${id} third`) ? "added" : "deleted"} ${id}`)).length;
}
