// One memory on its way from Node through a browser and a Worker back to Node.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connectMemory } from "purrsist";
import { newProfile, openTab, useSite } from "../support/browser.js";
import { post, tokenFor, useWorker } from "../support/http-api.js";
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
