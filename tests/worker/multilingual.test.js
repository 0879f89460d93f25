// The multilingual model, cut to Chinese and English, in a Worker.
import assert from "node:assert/strict";
import { test } from "node:test";
import { found, refused } from "../support/memory.js";
import { multilingualFolder } from "../support/models.js";
import { startApp } from "./app/start.js";

test("English finds Chinese, and the model takes under half of an isolate's memory", async (t) => {
  const { act, memory } = await startApp(t, {
    vars: { PURRSIST_EMBEDDER: "multilingual" },
    folders: { "purrsist-multilingual": await multilingualFolder(["han", "latin"]) },
  });
  const [ann, said] = [memory("ann"), ["我一吃花生就全身起疹子。", "账单星期五到期。", "Long ".repeat(200)]];
  for (const text of said) await ann.add(text, { conversation: text.slice(0, 4) });
  await ann.idle();
  assert.deepEqual(await found(ann, "What food am I allergic to?", { limit: 1 }), [said[0]]);
  const bytes = await act("convertedBytes");
  t.diagnostic(`The encoder's memory: ${bytes} bytes`);
  assert.ok(bytes > 45e6 && bytes < 64e6);
});

test("without the files, or with the whole model, idle says what to run", async (t) => {
  const folders = { whole: await multilingualFolder() };
  for (const [embedder, code, message] of [
    ["multilingual", "model_unavailable", /npx purrsist model multilingual .* --out assets\/purrsist-multilingual/],
    ["/whole/", "model_invalid", /limit of 55 MB.*--scripts han,latin/],
  ]) {
    const ann = (await startApp(t, { vars: { PURRSIST_EMBEDDER: embedder }, folders })).memory("ann");
    await ann.add("我下周去青岛。");
    await refused(ann.idle(), code, message);
  }
});
