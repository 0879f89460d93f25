// Each example is told something, is started again, and has it in the next prompt.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { build } from "vite";
import { launchBrowser, newProfile, openTab } from "../support/browser.js";
import { scriptedChat } from "../support/providers.js";
import { files, listen } from "../support/server.js";
import { modelFolder, root, temporaryFolder } from "../support/setup.js";

const outDir = temporaryFolder();
const site = await listen(files({ "/model/": modelFolder, "/react/": outDir, "/": root }));
let browser;

before(async () => {
  await build({
    root: join(root, "examples/react"),
    base: "/react/",
    logLevel: "error",
    build: { outDir, minify: false },
  });
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), site.close()]));

// Keywords are enough here, so one page is spared loading the model.
const PAGES = { HTML: "/examples/html/?embedder=/model/", React: "/react/?embedder=/no-model/" };

for (const [name, path] of Object.entries(PAGES)) {
  test(`the ${name} page remembers across a reload, and shows a failure`, async (t) => {
    const chat = await scriptedChat();
    t.after(chat.close);
    const page = await openTab(await newProfile(t, browser), site.url + path);
    async function say(text, reply, shown = reply) {
      chat.replies.push(reply);
      await page.getByLabel("URL").fill(chat.baseURL);
      await page.getByLabel("Model").fill("scripted");
      await page.getByLabel("Message").fill(text);
      await page.getByRole("button", { name: "Send" }).click();
      await page.getByText(shown).waitFor();
      await page.locator("button:enabled").waitFor();
    }
    await say("My kayak is <b>orange</b>.", "That is easy to <i>spot</i>.");
    await page.reload();
    await say("What colour is my kayak?", "Your kayak is orange.");
    assert.match(chat.requests[1].messages.at(-1).content, /From your memory[^]*My kayak is <b>orange/);
    await say("Thanks!", { status: 401 }, "Not now");
  });
}

test("the Node agent keeps a note with a tool, and has it in its next run", async (t) => {
  const chat = await scriptedChat();
  t.after(chat.close);
  const cwd = temporaryFolder();
  const env = { MODEL: "scripted", OPENAI_BASE_URL: chat.baseURL, OPENAI_API_KEY: "test", EMBEDDER: modelFolder };
  async function say(line) {
    const running = promisify(execFile)(process.execPath, [join(root, "examples/node/agent.js")], { cwd, env });
    running.child.stdin.end(`${line}\n`);
    return (await running).stdout;
  }
  const note = ["edit_block", { block: "user", action: "append", text: "Owns an orange kayak" }];
  chat.replies.push({ calls: [note] }, "Noted.", "Orange.");
  assert.match(await say("My kayak is orange."), /Noted\.\n$/);
  assert.match(await say("What colour is it?"), /Orange\.\n$/);
  const { messages } = chat.requests[2];
  assert.equal(messages[1].content, "My kayak is orange.");
  assert.match(messages.at(-1).content, /Owns an orange kayak/);
});
