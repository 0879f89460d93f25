// A converted model in a page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { layoutsOf, newProfile, openTab, useSite } from "../support/browser.js";
import { multilingualFolder } from "../support/models.js";
import { files, listen } from "../support/server.js";

const site = useSite();
const modelFiles = files({ "/zh/": await multilingualFolder(["han", "latin"]) });
const layouts = layoutsOf(site);

async function remember(page, embedder) {
  await page.waitForFunction(() => window.purrsist);
  return page.evaluate(async (embedder) => {
    const memory = await window.purrsist.openMemory({ storage: "memory", embedder });
    for (const text of ["我一吃花生就全身起疹子。", "账单星期五到期。"]) await memory.add(text, { conversation: text });
    const error = await memory.idle().catch(({ code, message }) => ({ code, message }));
    return error ?? (await memory.search("What food am I allergic to?")).results[0]?.text;
  }, embedder);
}

for (const [layout, handle] of Object.entries(layouts)) {
  test(`${layout}, English finds Chinese with hosted files, and again once their server is gone`, async (t) => {
    let hosting = true;
    const server = await listen((request, response) => {
      if (!request.url.startsWith("/zh/")) return handle(request, response);
      return hosting ? modelFiles(request, response) : response.destroy();
    });
    t.after(server.close);
    const page = await openTab(await newProfile(t, site.browser), server.url);
    assert.match(await remember(page, { url: "/zh/" }), /花生/);
    hosting = false;
    await page.reload();
    assert.match(await remember(page, { url: "/zh/" }), /花生/);
  });
}

test('"multilingual" says what to run and pass, and the default model fetches none of its code', async (t) => {
  const page = await openTab(await newProfile(t, site.browser), site.url);
  const { code, message } = await remember(page, "multilingual");
  assert.equal(code, "model_unavailable");
  assert.match(message, /npx purrsist model multilingual .*--out public\/model.*embedder: { url: "\/model\/" }/);
  await remember(page, { url: "/model/" });
  assert.ok(site.server.paths.some((path) => path.endsWith(".onnx")));
  assert.deepEqual(
    site.server.paths.filter((path) => /shards|converted|purrsist-model/.test(path)),
    [],
  );
});
