// The package from a git URL. npm builds it in a clone of its own, which takes the wasm modules from the cache
// when these sources have had a release build, and otherwise compiles for many minutes.
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { run } from "../support/process.js";
import { root, temporaryFolder } from "../support/setup.js";
import { Project, remembersInNode } from "./project.js";

/** A new repository with the files as they are now, committed or not, less what git ignores. */
async function snapshot() {
  const repository = temporaryFolder();
  await run("git", ["init", "--quiet", "--bare", repository]);
  const settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
  const flags = ["--git-dir", repository, "--work-tree", root, ...settings.flatMap((setting) => ["-c", setting])];
  await run("git", [...flags, "add", "--all"]);
  await run("git", [...flags, "commit", "--quiet", "--message", "Snapshot"]);
  return repository;
}

test("a local git URL installs, and a Node program remembers with it", async () => {
  const project = new Project();
  // In a shared folder, cargo would take the clone's artifacts for the checkout's.
  project.env = { ...process.env, CARGO_TARGET_DIR: undefined };
  await project.install(`git+${pathToFileURL(await snapshot())}`, { timeout: 570_000 });
  await remembersInNode(project);
});
