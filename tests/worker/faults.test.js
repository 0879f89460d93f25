import assert from "node:assert/strict";
import { test } from "node:test";
import { listed } from "../support/memory.js";
import { FAILURES } from "../support/reference.js";
import { startApp } from "./app/start.js";

test("a Durable Object", async (t) => {
  const { act, memory } = await startApp(t);

  for (const failure of Object.keys(FAILURES)) {
    await t.test(`loses nothing when each write in turn fails ${failure}`, async () => {
      assert.ok((await act("failEachWrite", failure)) > 12);
    });
  }

  await t.test("follows a plain list through random operations and reopening", async () => {
    assert.ok((await act("followReference", 3, 200)).reopen > 0);
  });

  await t.test("and its neighbours go on in a new instance after a trap", async () => {
    for (const user of ["ann", "bob"]) await memory(user).add("Before the trap.");
    for (const user of ["ann", "bob"]) await memory(user).idle();
    // The alarm, which a write sets, may be the one to spring it.
    let error;
    for (let tries = 0; tries < 5 && !error; tries++) {
      await act("armTrap");
      await memory("ann")
        .list()
        .catch((thrown) => (error = thrown));
    }
    assert.match(`${error?.code}: ${error?.message}`, /^internal: .*unreachable/);
    for (const user of ["bob", "ann"]) {
      await memory(user).add("After the trap.");
      assert.deepEqual(await listed(memory(user)), ["Before the trap.", "After the trap."]);
    }
  });
});
