// The manual's links, and its lists of what the code has.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { failureOf } from "../../pkg/dist/cloudflare/http/failure.js";
import { MemoryError } from "purrsist";
import { pages, prose, read } from "../support/manual.js";
import { open } from "../support/memory.js";
import { root } from "../support/setup.js";

const found = (text, pattern) => Array.from(text.matchAll(pattern), ([, first]) => first);

const links = (page) => found(prose(page), /\]\(([^)]+)\)/g).filter((link) => !/^https?:/.test(link));

/** As GitHub makes them. */
const anchors = (page) =>
  found(prose(page), /^#+ (.+)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test("every relative link leads to a file, and to a heading in it", () => {
  const broken = pages.flatMap((page) =>
    links(page)
      .filter((link) => {
        const [path, anchor] = link.split("#");
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(root, target)) || (anchor !== undefined && !anchors(target).includes(anchor));
      })
      .map((link) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("every path of the repository that the manual names is there", () => {
  const missing = pages
    .flatMap((page) => found(prose(page), /[` ]((?:crate|pkg\/src|tests|bench|scripts)\/[\w./-]+)[` ]/g))
    .filter((path) => !existsSync(join(root, path)));
  assert.deepEqual(missing, []);
});

test("the README leads to every page of the manual", () => {
  const linked = new Set(links("README.md").map((link) => link.split("#")[0]));
  assert.deepEqual(
    pages.filter((page) => page.startsWith("docs/") && !linked.has(page)),
    [],
  );
});

test("the page of errors has each code of the ErrorCode type once, with its HTTP status", () => {
  const [, union] = /export type ErrorCode =([^;]+);/.exec(read("pkg/src/generated/types.ts"));
  const real = found(union, /"(\w+)"/g).map((code) => `${code} ${failureOf(new MemoryError(code, "")).status}`);
  const rows = read("docs/errors.md").matchAll(/^\| `(\w+)` \| (\d*) ?\|/gm);
  assert.deepEqual(Array.from(rows, ([, code, status]) => `${code} ${status || 500}`).toSorted(), real.toSorted());
});

test("the API's page names every method of a memory", async (t) => {
  const methods = Object.getOwnPropertyNames(Object.getPrototypeOf(await open(t, { embedder: false })));
  const page = read("docs/api.md");
  const isNamed = (name) => new RegExp(`\`${name}[\`(]|memory\\.${name}\\(`).test(page);
  assert.deepEqual(
    methods.filter((name) => !isNamed(name)),
    ["constructor"],
  );
});

test("the page on installing names every entry point", () => {
  const entries = Object.keys(JSON.parse(read("package.json")).exports).filter((path) => !path.endsWith(".json"));
  assert.deepEqual(
    entries.filter((path) => !read("docs/install.md").includes(`\`purrsist${path.slice(1)}\``)),
    [],
  );
});
