// An app outside the checkout that has installed the package, and the story that each kind of app must get right.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { newProfile, openTab } from "../support/browser.js";
import { run } from "../support/process.js";
import { modelFolder, script, temporaryFolder } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";

const DISTRACTION = "The invoice is due on Friday.";

/** An environment whose PATH has Node, npm and a shell, and so no Rust and no C compiler. */
async function withNodeAlone() {
  const { findOnPath } = await script("shell");
  const PATH = temporaryFolder();
  symlinkSync(process.execPath, join(PATH, "node"));
  for (const program of ["npm", "npx", "sh"]) symlinkSync(findOnPath(program), join(PATH, program));
  return { ...process.env, PATH };
}

export class Project {
  folder = temporaryFolder();
  env = process.env;

  constructor() {
    this.write({ "package.json": JSON.stringify({ name: "empty-project", private: true, type: "module" }) });
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), text);
    }
  }

  async hostModel(folder) {
    const { modelFiles } = await script("model");
    for (const file of modelFiles) cpSync(join(modelFolder, file), join(this.folder, folder, file));
  }

  run(program, args, options) {
    return run(program, args, { cwd: this.folder, env: this.env, ...options });
  }

  install(source, options) {
    return this.run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", source], options);
  }

  /** Returns what `npm pack` tells of the tarball. */
  async installTarball() {
    const pack = ["pack", "--json", "--ignore-scripts", "--pack-destination", this.folder];
    const [packed] = JSON.parse(await run("npm", pack));
    this.env = await withNodeAlone();
    await this.install(`./${packed.filename}`);
    return packed;
  }

  /** Starts a server, and returns the address that it prints. `stop` ends it with all that it started. */
  async serve(t, program, args) {
    const child = spawn(program, args, { cwd: this.folder, env: this.env, detached: true });
    const closed = once(child, "close");
    const stop = async () => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
      await closed;
    };
    t.after(stop);
    let log = "";
    const url = await new Promise((resolve, reject) => {
      const read = (text) => {
        log += stripVTControlCharacters(String(text));
        const address = /Ready/.test(log) && /http:\/\/127\.0\.0\.1:\d+/.exec(log);
        if (address) resolve(address[0]);
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      closed.then(() => reject(new Error(`The server ended:\n${log}`)), reject);
    });
    async function post(path, body) {
      const response = await fetch(url + path, { method: "POST", body: JSON.stringify(body) });
      assert.equal(response.status, 200, log);
      return response.json();
    }
    return { url, post, stop };
  }
}

/** One process adds, and the next finds the message by its meaning. */
export async function remembersInNode(project, node = process.execPath) {
  const options = { user: "alice", storage: { path: temporaryFolder() }, embedder: { path: modelFolder } };
  const withMemory = (lines) => `import { openMemory } from "purrsist";
    const memory = await openMemory(${JSON.stringify(options)});
    ${lines}
    await memory.close();`;
  project.write({
    "add.js": withMemory(`for (const text of process.argv.slice(2)) await memory.add(text, { conversation: text });
      await memory.idle();`),
    "search.js": withMemory("console.log((await memory.search(process.argv[2])).results[0].text);"),
  });
  await project.run(node, ["add.js", STATEMENT, DISTRACTION]);
  assert.equal((await project.run(node, ["search.js", PARAPHRASE])).trim(), STATEMENT);
}

/** The same of two servers in turn, whose `path` takes `{ add }` or `{ search }`. */
export async function remembersOnServer(start, path) {
  const first = await start();
  for (const add of [STATEMENT, DISTRACTION]) await first.post(path, { add });
  await first.stop();
  const { results } = await (await start()).post(path, { search: PARAPHRASE });
  assert.equal(results[0].text, STATEMENT);
}

/** What a page's own script does, once it has imported `openMemory`. The site has the model at /model/. */
export const OPEN_IN_PAGE = 'window.opened = openMemory({ user: "alice", embedder: { url: "/model/" } });';

export const pageWith = (tag) => `<!doctype html><link rel="icon" href="data:,">${tag}`;

export const CLIPPING = `Emma (Jane Austen)
- Your Highlight on page 1 | Added on Monday, March 2, 2026 9:00:00 AM

Handsome, clever, and rich.
==========
`;

/** The page adds, and after a reload finds the message by its meaning. It also imports, which loads on demand. */
export async function remembersInPage(t, browser, url) {
  const page = await openTab(await newProfile(t, browser), url);
  const opened = () => page.waitForFunction(() => "opened" in window);
  await opened();
  await page.evaluate(
    async ([texts, clipping]) => {
      const memory = await window.opened;
      for (const text of texts) await memory.add(text, { conversation: text });
      await memory.import(clipping);
      await memory.idle();
    },
    [[STATEMENT, DISTRACTION], CLIPPING],
  );
  await page.reload();
  await opened();
  const first = (query) => page.evaluate(async (q) => (await (await window.opened).search(q)).results[0]?.text, query);
  assert.equal(await first(PARAPHRASE), STATEMENT);
  assert.match(await first("clever"), /Handsome, clever, and rich/);
}
