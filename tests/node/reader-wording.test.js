// How often the reader understands wording that was written with no sight of its rules. The files in support/wording
// are model-labelled. Rules may be tuned on their `tuning` halves. These rates are those of the held-out halves.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openMemory } from "purrsist";
import { tsImport } from "tsx/esm/api";
import { open, realModel } from "../support/memory.js";
import { root } from "../support/setup.js";

const { findHeadings } = await tsImport("../../www/books/headings.ts", import.meta.url);
const { findQuotes, onlyAsks } = await tsImport("../../www/companion/quoting.ts", import.meta.url);

const read = (path) => readFileSync(join(root, path), "utf8");
const heldOut = (name) => JSON.parse(read(`tests/support/wording/${name}.json`)).heldOut;
const openScratch = () => openMemory({ storage: "memory", embedder: realModel });

function reaches(t, what, hits, least) {
  const count = hits.filter(Boolean).length;
  t.diagnostic(`${what}: ${count} of ${hits.length}`);
  assert.ok(count >= least * hits.length, `${what}: only ${count} of ${hits.length}`);
}

test("headings are told from prose", (t) => {
  const { headings, prose } = heldOut("headings");
  const text = "The tide came in. ".repeat(30);
  const isFound = (lines) => findHeadings(lines, () => false).has(0);
  // A bare number is a heading only where the other chapters have one too.
  reaches(
    t,
    "headings found",
    headings.map((line) => isFound([line, text, line, text, line, text].map((one) => one.trim()))),
    0.8,
  );
  reaches(
    t,
    "prose left alone",
    prose.map((line) => !isFound([line, text, "# One", text, "# Two", text, "# Three"])),
    0.9,
  );
});

for (const [language, story, pageLength] of [
  ["en", "en", 2000],
  ["zh", "zh-hant", 700],
]) {
  const text = read(`www/story/${story}.txt`);
  const { tastes, ordinary } = heldOut("tastes");

  /** A memory with the story and a chat of ordinary messages about it. */
  async function begin(t) {
    const memory = await open(t);
    const say = (content) =>
      memory.add(
        { id: content, content, metadata: { type: "chat", asks: onlyAsks(content) } },
        { conversation: "chat" },
      );
    await memory.addDocument("story", text);
    for (const message of ordinary[language]) await say(message);
    async function ask(query, end) {
      const [start, upTo] = [Math.max(0, end - pageLength), { document: "story", position: end }];
      await memory.idle();
      return findQuotes(memory, openScratch, {
        id: "asking",
        query,
        upTo,
        page: { text: text.slice(start, end), start },
      });
    }
    return { memory, say, ask };
  }

  test(`a taste is known later, in ${language}`, async (t) => {
    const { memory, say, ask } = await begin(t);
    const [listed, quoted] = [[], []];
    for (const { said, asks } of tastes.filter((taste) => taste.language === language)) {
      await say(said);
      listed.push(
        Object.values(await memory.profile())
          .flat()
          .some(({ sources }) => sources.includes(said)),
      );
      quoted.push((await ask(asks, pageLength)).thoughts.includes(said));
      await memory.delete(said);
    }
    reaches(t, "in the profile", listed, 0.6);
    reaches(t, "quoted with no model", quoted, 0.4);
  });

  test(`the sentence that answers is quoted, and nothing past the page, in ${language}`, async (t) => {
    const { ask } = await begin(t);
    const hits = [];
    for (const [n, { question, answers }] of heldOut("questions")
      .filter((one) => one.language === language)
      .entries()) {
      const end = text.indexOf(answers[0]) + 80 + Math.floor(((n * 0.37) % 1) * (pageLength - 100));
      const { sentences } = await ask(question, end);
      for (const sentence of sentences) assert.ok(text.slice(0, end).includes(sentence.text));
      hits.push(sentences.some((sentence) => answers.some((answer) => sentence.text.includes(answer))));
    }
    reaches(t, "answers quoted", hits, 0.4);
  });
}
