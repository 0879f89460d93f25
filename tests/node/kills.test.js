import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { assertNothingLost, killCount, whatIsLeft, writeForEver } from "../support/kills.js";
import { open } from "../support/memory.js";
import { root, temporaryFolder } from "../support/setup.js";
import { seeded } from "../support/store-suite.js";

const KILLS = killCount(200);

const WRITER = `
  import { writeSync } from "node:fs";
  import { openMemory } from "purrsist";
  const [options, name] = JSON.parse(process.argv[1]);
  await (${writeForEver})(await openMemory(options), name, (line) => writeSync(1, line + "\\n"));`;

test(`${KILLS} kills of two processes that write to one store lose no acknowledged write`, async (t) => {
  const options = { user: "ada", storage: { path: temporaryFolder() }, embedder: false };
  const [random, told] = [seeded(5), []];
  let started = 0;

  async function killWriters() {
    while (started < KILLS) {
      const args = ["--input-type=module", "--eval", WRITER, JSON.stringify([options, `p${started++}`])];
      const writer = spawn(process.execPath, args, { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
      let left = 1 + random(8);
      createInterface(writer.stdout).on("line", (line) => {
        told.push(line);
        if (--left === 0) setTimeout(() => writer.kill("SIGKILL"), random(12));
      });
      assert.deepEqual(await once(writer, "close"), [null, "SIGKILL"]);
    }
  }
  await Promise.all([killWriters(), killWriters()]);

  const untold = assertNothingLost(told, await whatIsLeft(await open(t, options)));
  t.diagnostic(`${told.length} calls were acknowledged, and ${untold} more landed as their process died`);
});
