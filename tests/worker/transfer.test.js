// One memory on its way from Node through a browser and a Worker back to Node.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connectMemory } from "purrsist";
import { newProfile, openTab, useSite } from "../support/browser.js";
import { assertFailure, post, tokenFor, useWorker } from "../support/http-api.js";
import { exported, journal, lifeLlm, live, told } from "../support/life.js";
import { open } from "../support/memory.js";
import { startWorker } from "../support/workerd.js";

const [site, worker] = [useSite(), useWorker()];
const options = { embedder: false, consolidate: false };

test("an export that is larger than a request may be moves through every host unchanged", async (t) => {
  const source = await open(t, { ...options, llm: lifeLlm() });
  await live(source, 5, 30);
  const photo = { content: [{ type: "file", data: "x".repeat(900_000) }] };
  for (let n = 0; n < 5; n++) await source.add(photo, { infer: false, scope: "album" });

  const page = await openTab(await newProfile(t, site.browser), site.url);
  const fromBrowser = await page.evaluate(
    async ([text, settings]) => {
      const memory = await window.purrsist.openMemory({ user: "mover", ...settings });
      await memory.import(text);
      return new Response(memory.export()).text();
    },
    [await exported(source), options],
  );
  const remote = await connectMemory({ url: worker.url, token: await tokenFor("mover") });
  await remote.import(fromBrowser);
  const back = await open(t, options);
  await back.import(remote.export());
  assert.deepEqual(await journal(back), await journal(source));
  assert.deepEqual(await told(back), await told(source));
});

test("over HTTP, pieces may be of any size or be sent twice, and the Worker may be killed between them", async (t) => {
  const source = await open(t, { ...options, llm: lifeLlm() });
  await live(source, 6, 17);
  const [lines, token] = [(await exported(source)).split(/(?<=\n)/), await tokenFor("piecemeal")];
  let running = await startWorker();
  t.after(() => running.stop());
  for (let n = 0, cursor; n < lines.length; n += 3) {
    const body = { text: lines.slice(n, n + 3).join(""), cursor, last: n + 3 >= lines.length };
    if (n % 2) await post(running, "import", token, body);
    if (n === 15) running = await running.stop().then(() => startWorker({ folder: running.folder }));
    const { status, text, json } = await post(running, "import", token, body);
    assert.equal(status, 200, text);
    ({ cursor } = json);
  }
  assert.deepEqual(await journal(await connectMemory({ url: running.url, token })), await journal(source));
});

const connect = async (user, { url } = worker) => connectMemory({ url, token: await tokenFor(user) });

test("a Worker restores its own export of the largest messages that it takes, however they are escaped", async () => {
  const [source, copy] = [await connect("escaped"), await connect("escaped copy")];
  await source.add({ id: "table", content: '"a","",'.repeat(141_000) });
  // This one waits in the cursor while the next is sent.
  await source.add({ id: "waiting", content: '"'.repeat(130_000) });
  await source.add({ id: "quotes", content: '"'.repeat(2 ** 20 - 100) });
  await source.add({ id: "after", content: "And a short one" });
  const { imported, skipped } = await copy.import(source.export());
  assert.deepEqual([imported, skipped], [4, 0]);
  assert.deepEqual(await journal(copy), await journal(source));
});

test("a record that is more than a Worker takes is skipped by name, and the rest is restored", async (t) => {
  const source = await open(t, options);
  await source.add({ id: "before", content: "Here come the photos" });
  // One is over the limit of a call, and the other over that of a body.
  for (const size of [4.5, 6]) {
    await source.add({ id: `photo ${size}`, content: [{ type: "file", data: "x".repeat(size * 2 ** 20) }] });
  }
  await source.add({ id: "after", content: "Those were the photos" });
  const remote = await connect("photographer");
  const { imported, reasons } = await remote.import(source.export());
  assert.deepEqual([imported, reasons.map(({ reason, count }) => [reason, count])], [2, [["too_large", 2]]]);
  assert.match(reasons[0].examples.join("\n"), /^photo 4\.5 .*4 MiB.*\nphoto 6 .*PURRSIST_MAX_BODY_BYTES/);
  assert.deepEqual((await remote.list()).items.map(({ id }) => id).toSorted(), ["after", "before"]);
  assert.deepEqual(await remote.failed(), await source.failed());

  // With no last line break, the end travels with the record before it.
  await source.delete("after");
  await source.delete("photo 4.5");
  const lines = (await exported(source)).split("\n").filter((line) => line && !line.includes('"erased"'));
  const report = await (await connect("trimmed")).import(lines.join("\n"));
  assert.deepEqual([report.imported, report.skipped], [1, 1]);
});

test("a cursor that no call returned is the caller's fault, and one from before a clear is not", async () => {
  const token = await tokenFor("paging");
  for (const digit of "123")
    await post(worker, "add", token, { messages: { content: [{ type: "file", data: digit.repeat(600_000) }] } });
  const { lines, cursor } = (await post(worker, "export", token)).json;
  const calls = {
    export: { cursor },
    import: { text: "", cursor: (await post(worker, "import", token, { text: lines })).json.cursor },
  };
  for (const [op, body] of Object.entries(calls)) {
    for (const wrong of ["", "nonsense", "[1,2]", body.cursor.slice(0, -1)]) {
      assertFailure(await post(worker, op, token, { ...body, cursor: wrong }), 400, "invalid_argument", /^cursor/);
    }
  }
  await post(worker, "clear", token);
  for (const [op, body] of Object.entries(calls)) {
    assertFailure(await post(worker, op, token, body), 503, "storage_busy", /cleared/);
  }
});
