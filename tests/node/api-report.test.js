// The checked-in report of the public API, against the built package.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, script, temporaryFolder } from "../support/setup.js";

const { apiReport, REPORT } = await script("api/report");
const { readSurface } = await script("api/declarations");

test("the API report is current. If the change is meant, run: npm run generate", async () => {
  const lines = (text) => text.split(/\r?\n/);
  assert.deepEqual(lines(await apiReport()), lines(readFileSync(join(root, REPORT), "utf8")));
});

test("the report follows an export to the types that it mentions, and to no others", () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "index.d.ts"), 'export { bake, type Oven } from "./kitchen.js";');
  const kitchen = [
    "type Heat = number;",
    "export interface Recipe {\n    /** In degrees. */\n    heat: Heat;\n    at: Date;\n}",
    "export declare class Oven {}",
    "export declare function bake(recipe: Recipe): void;",
    "export type Unused = string;",
    "export {};",
  ];
  writeFileSync(join(folder, "kitchen.d.ts"), kitchen.join("\n"));
  const { entries, declarations } = readSurface(folder, new Map([["bakery", "index.d.ts"]]));
  assert.deepEqual([...entries], [["bakery", ["bake", "type Oven"]]]);
  assert.deepEqual(
    declarations.map(({ text, exported }) => [text, exported]),
    [
      ["type Heat = number;", false],
      ["class Oven {}", true],
      ["interface Recipe {\n  heat: Heat;\n  at: Date;\n}", false],
      ["function bake(recipe: Recipe): void;", true],
    ],
  );
});
