// What ChatGPT and Claude show beside plain text, and the ways in which their exports are delivered.
import assert from "node:assert/strict";
import { test } from "node:test";
import { chatGpt, plainChat, zipOf } from "../support/exports.js";
import { fresh, imported, inPieces, json, why } from "../support/importing.js";
import { found, refused } from "../support/memory.js";

const mark = (...parts) =>
  `\ue200${parts.map((part) => (typeof part === "string" ? part : json(part))).join("\ue202")}\ue201`;
const answered = (said, metadata) => json([chatGpt("c", "", [["a", "root", "assistant", said, { metadata }]])]);
const page = { title: "Timetable", url: "https://example.com/ferry" };
const link = "[Timetable](https://example.com/ferry)";

test("a mark in a ChatGPT reply keeps its words and its address", async (t) => {
  const cite = mark("cite", "turn0search1");
  const ref_id = { turn_index: 0, ref_type: "search", ref_index: 1 };
  const referring = (matched_text, fields) => ({ content_references: [{ matched_text, ...fields }] });
  const [titled, products] = [mark("link_title", "Boats", "turn0search1"), mark("products", "turn0product1")];
  for (const [said, metadata, shown] of [
    [mark("genui", { create_shared_list: { items: [{ text: "Prune the quince" }] } }), {}, "Prune the quince"],
    [mark("genui", { chart: { type: "bar", data: [{ month: "May", rain: 64 }] } }), {}, "May\nrain: 64"],
    [mark("hologram", "Never seen before", "turn1view0"), {}, "Never seen before"],
    [`See ${mark("url", page.title, page.url)}.`, {}, `See ${link}.`],
    [`See ${titled}.`, referring(titled, { url: page.url }), `See [Boats](${page.url}).`],
    [`Hourly.${cite} Free.${cite}`, referring(cite, { items: [page] }), `Hourly. (${link}) Free.`],
    [`Hourly.${cite}`, { search_result_groups: [{ entries: [{ ...page, ref_id }] }] }, `Hourly. (${link})`],
    ["Hourly.【3†source】", { citations: [{ metadata: page }] }, `Hourly.\n\n- ${link}`],
    ["Hourly.", referring(" ", { sources: [page] }), `Hourly.\n\n- ${link}`],
    [products, referring(products, { products: [{ title: "Kettle", price: "€30" }] }), "(Kettle €30)"],
    [mark("finance", "turn0finance0"), referring(mark("finance", "turn0finance0"), { alt: "Up 2%" }), "Up 2%"],
    [`So.${mark("filecite", "turn0file0", "L1-L9")}${mark("genui", { citation: { ref: "turn1view0" } })}`, {}, "So."],
    ["See \ue200url\ue202Timeta", {}, "See url Timeta"],
  ]) {
    assert.equal((await imported(t, answered(said, metadata))).texts[0]?.trim(), shown);
  }
});

test("Canvas documents, their edits and comments, and reports of deep research are found", async (t) => {
  const canvas = (call) => ({ recipient: `canmore.${call}_textdoc` });
  const report = (text) => ({ id: "report", content: { parts: [text] } });
  const state = (text) => ({ metadata: { chatgpt_sdk: { widget_state: json({ report_message: report(text) }) } } });
  const edit = json({ updates: [{ pattern: ".*", replacement: "Graft the medlar." }] });
  const tree = chatGpt("c", "Garden", [
    ["u", "root", "user", "Plan my garden"],
    ["1", "u", "assistant", json({ name: "Orchard", type: "document", content: "Plant a pear." }), canvas("create")],
    ["2", "1", "tool", "Successfully created"],
    ["3", "2", "assistant", { content_type: "code", text: edit }, canvas("update")],
    ["4", "3", "assistant", json({ comments: [{ pattern: "Graft", comment: "In March?" }] }), canvas("comment")],
    ["5", "4", "assistant", '{"name":"Cut off', canvas("create")],
    ["6", "5", "tool", "", state("A draft")],
    ["7", "6", "tool", "", state("Damsons like clay.")],
  ]);
  const { memory, texts } = await imported(t, json([tree]));
  const shown = [
    "Orchard\n\nPlant a pear.",
    "Graft the medlar.",
    "In March?",
    '{"name":"Cut off',
    "Damsons like clay.",
  ];
  assert.deepEqual(texts.slice(1), shown);
  assert.equal((await found(memory, "medlar"))[0], "Graft the medlar.");
});

test("Claude's widgets, titles and citations are kept, and what is left out is told", async (t) => {
  const tool = (name, input) => ({ type: "tool_use", name, input });
  const content = [
    { type: "thinking", thinking: "Hm." },
    tool("web_search", { query: "ferries" }),
    { type: "text", text: "It is hourly.", citations: [{ details: { type: "web_search_citation", url: page.url } }] },
    tool("message_compose_v1", { kind: "email", variants: [{ subject: "Late", body: "I missed the boat." }] }),
    tool("artifacts", { title: "Packing", content: "Boots" }),
  ];
  const chat_messages = [
    { sender: "human", text: "When?", files: [{ file_name: "pier.png" }] },
    { sender: "assistant", content },
  ];
  const zip = await zipOf({ "conversations.json": json([{ uuid: "c", chat_messages }]), "memories.json": "[]" });
  const { items, report } = await imported(t, zip);
  assert.equal(items[1].text, `It is hourly.\n\nLate\nI missed the boat.\n\nPacking\n\nBoots\n\n- ${page.url}`);
  assert.deepEqual(items[0].metadata.files, ["pier.png"]);
  assert.match(report.notes.join("\n"), /files.*: 1\.\n.*tools.*: 2\.\n.*not read: 1, such as memories\.json/);
});

const chats = (text, options) => zipOf({ "conversations.json": json([plainChat(text, [text])]) }, options);

test("a zip inside a zip is read, in any layout, but not one that the user uploaded", async (t) => {
  const layouts = [{ level: 0 }, { level: 5 }, { level: 0, dataDescriptor: false }, { level: 5, zip64: true }];
  for (const [outer, inner] of layouts.flatMap((each) => layouts.map((other) => [each, other]))) {
    const files = {
      "Financial/Invoices.zip": "This is no zip at all.",
      "User Online Activity/Conversations__a1-chatgpt-0001.zip": await chats("First", inner),
      "User Online Activity/Files__a1-files-0001.zip": await chats("Somebody else's", inner),
      "again.zip": await zipOf({ "export.zip": await chats("Second", inner) }, outer),
    };
    const zip = await zipOf(files, outer);
    for (const source of [zip, inPieces(zip, 7)]) {
      const { texts, report } = await imported(t, source);
      assert.deepEqual([texts, why(report)], [["First", "Second"], {}], json({ outer, inner }));
    }
  }
});

test("an inner zip is held to the limit on expansion, and one that is cut short is named", async (t) => {
  const memory = await fresh(t);
  const zeros = await zipOf({ "zeros.bin": Buffer.alloc(24 << 20) });
  await refused(memory.import(await zipOf({ "a.zip": zeros, "b.zip": zeros })), "limit_exceeded", /200 times/);
  const cut = (await chats("Half")).subarray(0, 80);
  await refused(memory.import(await zipOf({ "a.zip": cut })), "invalid_argument", /damaged or cut short/);
});

test("the holder of Claude's manifest is told what to download, and no link is quoted", async (t) => {
  const file = (category, part) => ({
    category,
    filename: `${category}-00${part}.zip`,
    export_url: "https://a.test/k",
  });
  const data_files = [file("projects", 0), file("conversations", 0), file("conversations", 1)];
  const memory = await fresh(t);
  const naming = /^(?!.*a\.test).*Download conversations-000\.zip, conversations-001\.zip from the export_url/;
  for (const space of [0, 2])
    await refused(memory.import(json({ data_files }, null, space)), "invalid_argument", naming);
  const other = await zipOf({ "projects/1.json": "{}" });
  await refused(memory.import(other), "invalid_argument", /projects\/1\.json.*named after conversations/);
});
