// The guides whose blocks name a file, followed as they are written, from the tarball.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, test } from "node:test";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { mcpStdioClient } from "../clients/index.js";
import { launchChromium, newProfile } from "../support/browser.js";
import { until } from "../support/facts.js";
import { codeLine } from "../support/histories.js";
import { blocks } from "../support/manual.js";
import { scriptedChat } from "../support/providers.js";
import { chromiumPath, modelFolder, root, script, temporaryFolder } from "../support/setup.js";
import { startServer } from "../support/workerd.js";
import { Project } from "./project.js";

const project = new Project();
const followed = ["coding-agent", "react", "runtimes"].map((name) => `docs/guides/${name}.md`);

/** Writes a guide's files into the project, and returns them. Blocks with one name are one file. */
function filesOf(guide, change = (code) => code) {
  const files = {};
  for (const { page, file, code } of blocks) {
    if (file && page === `docs/guides/${guide}.md`) files[file] = (files[file] ?? "") + change(code);
  }
  project.write(files);
  return files;
}

/** With a home of its own, which has no model but the one that is there already. */
const home = temporaryFolder();
const env = { ...process.env, HOME: home, PURRSIST_MODEL_CACHE: join(modelFolder, "../../.."), NO_COLOR: "1" };
const sh = (file, more) => project.run("sh", ["-e", file], { env: { ...env, ...more } });

before(async () => {
  const { devDependencies: versions } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  await project.installTarball();
  for (const name of ["react", "react-dom"]) await project.install(`${name}@${versions[name]}`);
});

test("every block that names a file is in a guide that is followed here", () => {
  assert.deepEqual([...new Set(blocks.filter(({ file }) => file).map(({ page }) => page))].toSorted(), followed);
});

test("the React chat takes under 60 lines, remembers, syncs, and works offline", async (t) => {
  const [chat, browser] = [await scriptedChat(), await launchChromium()];
  const config = { root: project.folder, configFile: false, logLevel: "warn", preview: { host: "127.0.0.1", port: 0 } };
  mkdirSync(join(project.folder, "dist"));
  const site = await preview(config);
  const [url] = site.resolvedUrls.local;
  const vars = {
    PURRSIST_RELAY_MODEL: "m",
    PURRSIST_RELAY_BASE_URL: chat.baseURL,
    PURRSIST_ALLOWED_ORIGINS: url.slice(0, -1),
  };
  let server = await startServer({ vars });
  t.after(() => Promise.all([chat.close(), site.close(), server.stop()]));

  const { "token.sh": _, ...app } = filesOf("react", (code) => code.replace("http://127.0.0.1:8787", server.url));
  const lines = Object.values(app).join("").trimEnd().split("\n").length;
  assert.ok(lines < 60, `${lines} lines`);
  await project.hostModel("public/model");
  await sh("token.sh", { PURRSIST_SECRET: server.secret });
  await build(config);

  async function device(key) {
    const page = await (await newProfile(t, browser)).newPage();
    page.setDefaultTimeout(60_000);
    page.on("dialog", (dialog) => dialog.accept(key));
    await page.goto(url);
    await page.locator("main > [role=status]", { hasText: "synced" }).waitFor();
    return page;
  }
  const said = (page, text) => page.locator("main > p", { hasText: text }).first().waitFor();
  async function say(page, text, answer) {
    await page.getByLabel("Message").fill(text);
    await page.keyboard.press("Enter");
    await said(page, answer);
  }
  const laptop = await device("");
  t.after(() => browser.close());
  chat.replies.push("What a rascal.");
  await say(laptop, "Our puppy chewed two sofa cushions.", "What a rascal.");
  await laptop.getByRole("tabpanel").getByText("Our puppy chewed").waitFor();
  await laptop.evaluate(() => navigator.serviceWorker.ready);
  await laptop.reload();
  await laptop.getByRole("searchbox").fill("dog");
  await laptop.getByText("Close in meaning").first().waitFor();

  await server.stop();
  await site.close();
  await laptop.context().setOffline(true);
  await laptop.reload();
  await say(laptop, "The ferry leaves at nine.", "No model is in reach.");
  await laptop.getByRole("searchbox").fill("Which furniture did the dog destroy?");
  await laptop.getByRole("listitem").filter({ hasText: "Why number 1?" }).getByText("Our puppy chewed").waitFor();

  server = await startServer({ vars, folder: server.folder, port: new URL(server.url).port });
  const again = await preview({ ...config, preview: { host: "127.0.0.1", port: Number(new URL(url).port) } });
  await laptop.context().setOffline(false);
  const phone = await device(await laptop.evaluate(() => localStorage.secret)).finally(() => again.close());
  await said(phone, "The ferry leaves at nine.");
  await phone.context().close();
});

test("a coding agent connects, past sessions come in, and the commands run", async (t) => {
  const files = filesOf("coding-agent");
  const log = join(home, ".claude/projects/-src-shop/one.jsonl");
  mkdirSync(dirname(log), { recursive: true });
  const [line, variables] = [
    codeLine(1, "user", "Please always answer in British English."),
    { PURRSIST_EMBEDDER: "none" },
  ];
  writeFileSync(log, `${JSON.stringify(line)}\n`);
  assert.match(
    await sh("session.sh", variables),
    /No longer true[^]*Undone in 1 record[^]*instructions:\n.*British English/,
  );

  const server = JSON.parse(files[".mcp.json"]).mcpServers.purrsist;
  const client = await mcpStdioClient({
    ...server,
    cwd: project.folder,
    env: { ...env, ...variables },
    stderr: "ignore",
  });
  t.after(() => client.close());
  const { content } = await client.callTool({ name: "recall", arguments: { query: "How are releases tagged?" } });
  assert.match(content[0].text, /tagged by hand/);
});

test("Bun and Deno find a message by its meaning", async () => {
  filesOf("runtimes");
  const { runtime } = await script("clients");
  const PATH = [await runtime("bun"), await runtime("deno")].map(dirname).concat(process.env.PATH).join(":");
  const printed = await sh("run.sh", { PATH, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" });
  assert.equal(printed, "Our puppy chewed through two sofa cushions overnight.\n".repeat(2));
});

test("an extension remembers in its service worker", async (t) => {
  filesOf("runtimes");
  project.write({ "extension/page.html": "<!doctype html>" });
  await sh("copy.sh");
  const args = [`--load-extension=${join(project.folder, "extension")}`];
  const options = { executablePath: await chromiumPath(), args, ignoreDefaultArgs: ["--disable-extensions"] };
  const profile = await chromium.launchPersistentContext(temporaryFolder(), options);
  t.after(() => profile.close());
  const worker = profile.serviceWorkers()[0] ?? (await profile.waitForEvent("serviceworker"));
  const page = await profile.newPage();
  await page.goto(new URL("page.html", worker.url()).href);
  const send = (message) => page.evaluate((it) => globalThis.chrome.runtime.sendMessage(it), message);
  await send({ add: "Our puppy chewed through two sofa cushions overnight." });
  await until(async () => (await send({ ask: "Which furniture did the dog destroy?" })).pending === 0);
  assert.match((await send({ ask: "Which furniture did the dog destroy?" })).text, /puppy/);
});
