import assert from "node:assert/strict";
import { test } from "node:test";
import { BEES, facts, story, until } from "../support/facts.js";
import { holdNextCall, scriptedLlm } from "../support/llm.js";
import { llmVars, startApp } from "./app/start.js";

const USERS = ["ann", "bob", "cy", "dee"];

test("workerd is killed during writes, and every write that it acknowledged is there, whole", async (t) => {
  const acknowledged = [];
  let [app, sent] = [await startApp(t), 0];
  for (let round = 1; round <= 3; round++) {
    const { memory, kill, folder } = app;
    let killed;
    const write = async (user) => {
      for (;;) {
        const id = `${sent++}`;
        const pair = ["asked", "answered"].map((part) => ({ id: `${id} ${part}`, content: `Item ${id} ${part}` }));
        await memory(user).add(pair);
        acknowledged.push({ user, id });
        if (acknowledged.length >= round * 40) killed ??= kill();
      }
    };
    const ends = await Promise.allSettled([...USERS, ...USERS].map(write));
    assert.ok(killed, ends[0].reason.stack);
    await killed;
    app = await startApp(t, { folder });
  }
  assert.ok(sent > acknowledged.length);
  for (const user of USERS) {
    const ids = new Set((await app.memory(user).list({ limit: 10_000 })).items.map(({ id }) => id));
    const lost = acknowledged.filter((write) => write.user === user && !ids.has(`${write.id} asked`));
    const halves = [...ids].filter((id) => !ids.has(`${parseInt(id)} asked`) || !ids.has(`${parseInt(id)} answered`));
    assert.deepEqual({ lost, halves }, { lost: [], halves: [] });
  }
});

test("work that a crash cut short resumes with no request, and what was spent stays spent", async (t) => {
  const script = story();
  const llm = await scriptedLlm(script);
  t.after(llm.close);
  const vars = llmVars(llm, { quietMs: 0 });
  const spend = ({ act }) => act("spend", "ann", "tokens", 6, { limit: 10, windowMs: 86_400_000 });
  const call = holdNextCall(script);

  const first = await startApp(t, { vars });
  assert.equal((await spend(first)).allowed, true);
  await first.memory("ann").add(BEES.said);
  await call.arrived;
  await first.kill();

  const second = await startApp(t, { vars, folder: first.folder });
  await until(() => llm.calls.length === 2);
  await until(async () => (await facts(second.memory("ann"))).length > 0);
  assert.deepEqual(await facts(second.memory("ann")), [BEES.fact]);
  assert.equal((await spend(second)).allowed, false);
});
