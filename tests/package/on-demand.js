// What the package loads only when it is needed. A bundler can lose any of it with no word at build time.
import assert from "node:assert/strict";
import { backlog } from "../support/backlog.js";
import { newProfile, openTab } from "../support/browser.js";
import { sealSegment } from "../support/store-segment.js";
import { tinyBert } from "../support/tiny-bert.js";

const ENTRIES = ["", "/inline", "/mem0", "/ort", "/remote", "/token", "/tools", "/ai-sdk"];

/** The source of a module that exports every entry, but for Cloudflare's, in `entries`. */
export const EVERY_ENTRY = `${ENTRIES.map((entry, n) => `import * as entry${n} from "purrsist${entry}";`).join("\n")}
  export const entries = [${ENTRIES.map((_, n) => `entry${n}`)}];`;

export function hostConvertedModel(project, folder) {
  return project.run("npx", ["--offline", "--no", "purrsist", "model", tinyBert(), "--out", folder]);
}

/** Gives how many messages wait for a vector once the memory is idle. It travels as source text. */
export async function embedOne({ openMemory }, embedder) {
  const memory = await openMemory({ storage: "memory", embedder });
  await memory.add("A cat sat.");
  await memory.idle();
  const { pending } = await memory.search("cat");
  await memory.close();
  return pending;
}

/** Runs in the engine's worker. `self.fromPool` becomes the size of the first vector that another worker sends it. */
function watchPool() {
  self.fromPool = new Promise((resolve, reject) => {
    self.Worker = class extends Worker {
      constructor(...args) {
        super(...args);
        this.addEventListener("error", ({ message }) => reject(new Error(`The worker failed: ${message}`)));
        this.addEventListener(
          "message",
          ({ data }) => data.result instanceof Uint8Array && resolve(data.result.length),
        );
      }
    };
  });
  self.fromPool.catch(() => {});
}

/** The page has `window.entries`, and its site has /model/ and /converted/. */
export async function loadsOnDemandInPage(t, browser, url) {
  const page = await openTab(await newProfile(t, browser), url);
  await page.waitForFunction(() => window.entries && window.opened);
  await page.evaluate(async () => void (await window.opened));
  const [engine] = page.workers();

  await t.test("a converted model", async () => {
    assert.equal(await page.evaluate(`(${embedOne})(entries[0], { url: "/converted/" })`), 0);
  });
  await t.test("the worker that builds a graph", async () => {
    assert.equal(await page.evaluate(`(${sealSegment})(entries[0])`), 1);
  });
  await t.test("the workers that embed a backlog", async () => {
    await engine.evaluate(watchPool);
    await page.evaluate(async (messages) => {
      const memory = await window.entries[0].openMemory({ embedder: { url: "/model/" }, embeddingWorkers: 1 });
      await memory.add(messages);
    }, backlog(2000));
    assert.equal(await engine.evaluate(() => self.fromPool), 384 * 4);
  });
}
