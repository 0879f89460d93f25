// Importing other products' files.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";
import { chatGpt, clipping, plainChat, zipOf } from "../support/exports.js";
import { everything, fresh, imported, inPieces, json, lines, reply, user, why } from "../support/importing.js";
import { scriptedFunction } from "../support/llm.js";
import { listed, refused } from "../support/memory.js";
import { root } from "../support/setup.js";

const exported = (memory) => new Response(memory.export()).text();
const fileText = (path) => readFileSync(join(root, path), "utf8");

const picture = { content_type: "image_asset_pointer", asset_pointer: "file-service://file-1" };
const TREE = chatGpt(
  "trip",
  "Trip to Oslo",
  [
    ["s", "root", "system", ""],
    ["u1", "s", "user", { content_type: "multimodal_text", parts: [picture, "Which ferry is this? 🚢"] }],
    ["old", "u1", "assistant", "A discarded guess."],
    ["think", "u1", "assistant", { content_type: "thoughts", thoughts: [] }],
    ["call", "think", "assistant", { content_type: "code", text: "search('ferry')" }, { recipient: "browser" }],
    ["tool", "call", "tool", "Ten results"],
    ["a1", "tool", "assistant", "The Nesodden ferry【3:0†source】, or 【渡轮】.\ue200cite\ue202turn0search1\ue201"],
    ["u2", "a1", "user", { content_type: "multimodal_text", parts: [picture] }],
    ["a2", "u2", "assistant", 'That is \ue200entity\ue202["place","Aker Brygge",0]\ue201.', { create_time: null }],
    ["later", "a1", "user", "An edit that was not kept."],
  ],
  "a2",
);
const KEPT = ["Which ferry is this? 🚢", "The Nesodden ferry, or 【渡轮】.", "That is Aker Brygge."];

const CLIPPINGS = [
  clipping(
    "Tides (Second Edition) (Marsh, A. (ed.))",
    "Your Highlight on page 3 | Location 40-42 | Added on Monday, March 2, 2026 12:04:05 AM",
    "The sea keeps no diary.",
  ),
  clipping("Tides", "Your Bookmark on page 9 | Location 90 | Added on Monday, March 2, 2026 1:00:00 PM", ""),
  clipping(
    "Gezeiten",
    "Ihre Notiz auf Seite 5 | Position 77 | Hinzugefügt am Dienstag, 3. März 2026 12:14:05",
    "Wahr?",
  ),
  clipping("Mareas", "La nota en la posición 8 | Añadido el martes, 7 de abril de 2026 21:00:00", "Quizá."),
  clipping(
    "潮汐 (某人)",
    "您在第 12 页（位置 #170-172）的笔记 | 添加于 2026年5月8日星期五 下午8:05:12",
    "海不写日记。",
  ),
  clipping("潮", "12ページ|位置No. 55-56のハイライト |作成日: 2026年6月1日月曜日 9:00:00", "海は日記をつけない。"),
].join("");

test("a ChatGPT conversation arrives as the user saw it, with its id, title and times", async (t) => {
  const { report, items, texts } = await imported(t, json([TREE]));
  assert.deepEqual(texts, KEPT);
  assert.deepEqual([report.format, report.imported, report.skipped], ["chatgpt", 3, 6]);
  assert.deepEqual(why(report), { hidden: 3, other_branch: 2, no_text: 1 });
  assert.ok(report.reasons[1].examples.includes("Trip to Oslo: A discarded guess."));
  const { conversation, role, at, metadata } = items[0];
  assert.deepEqual([conversation, role, at], ["trip", "user", "2024-05-01T12:00:10.000Z"]);
  assert.deepEqual(metadata, { source: "chatgpt", title: "Trip to Oslo" });
  assert.equal(items[2].at, items[1].at);
});

test("a tree with no current node follows its latest leaf, and a loop or half an emoji does no harm", async (t) => {
  assert.equal((await imported(t, json({ ...TREE, current_node: null }))).texts.at(-1), "An edit that was not kept.");
  const loop = chatGpt("loop", "", [
    ["a", "b", "user", "One"],
    ["b", "a", "assistant", "Two \ud83d"],
  ]);
  assert.deepEqual((await imported(t, json([loop]))).texts, ["One", "Two \ufffd"]);
});

test("a zip is read in any of its layouts, and only its conversations are", async (t) => {
  const files = {
    "export/photo.png": `PK\x07\x08${"PK\x03\x04".repeat(99)}`,
    "export/empty.txt": "",
    "export/conversations-000.json": json([TREE]),
    "__MACOSX/export/._conversations-000.json": "\0\x05",
    "export/shared_conversations.json": json([plainChat("shared", ["Not this"])]),
    "export/conversations-001.json": json([plainChat("second", ["From the second file"])]),
  };
  for (const level of [0, 5]) {
    for (const layout of [{}, { dataDescriptor: false }, { zip64: true }, { zip64: true, dataDescriptor: false }]) {
      const zip = await zipOf(files, { level, zip64: false, ...layout });
      for (const source of [zip, inPieces(zip, 7)]) {
        const { texts } = await imported(t, source);
        assert.deepEqual(texts.toSorted(), [...KEPT, "From the second file"].toSorted(), json({ level, layout }));
      }
    }
  }
});

test("a Claude conversation keeps its text, attachments and artifacts, on the branch that was kept", async (t) => {
  const message = (uuid, parent_message_uuid, sender, fields) => {
    return { uuid, parent_message_uuid, sender, created_at: "2025-02-03T04:05:06.789012Z", ...fields };
  };
  const content = [
    { type: "thinking", thinking: "Let me see." },
    { type: "text", text: "Here it is." },
    { type: "tool_use", name: "artifacts", input: { content: "Roses climb." } },
  ];
  const attachments = [{ file_name: "garden.txt", extracted_content: "Roses, mostly." }];
  const chat_messages = [
    message("1", "0", "human", { text: "Write a poem", attachments }),
    message("2", "1", "assistant", { text: "A first try." }),
    message("3", "1", "assistant", { text: "Let me see. Here it is.", content }),
  ];
  const zip = await zipOf({ "users.json": "[]", "conversations.json": json([{ uuid: "c", chat_messages }]) });
  const { report, items, texts } = await imported(t, zip);
  assert.deepEqual(texts, ["Roses, mostly.", "Write a poem", "Here it is.\n\nRoses climb."]);
  assert.deepEqual([report.format, why(report)], ["claude", { other_branch: 1 }]);
  assert.deepEqual([items[0].metadata.attachment, items[0].at], ["garden.txt", "2025-02-03T04:05:06.789Z"]);
});

test("what Claude wrote into an artifact or a file is kept, and its other tool calls are not", async (t) => {
  const content = [
    ["artifacts", { command: "update", content: "", old_str: "Roses", new_str: "Vines climb." }],
    ["create_file", { path: "poem.md", file_text: "Moss creeps." }],
    ["str_replace", { path: "poem.md", old_str: "Moss", new_str: "Ivy" }],
    ["web_search", { content: "garden poems" }],
  ].map(([name, input]) => ({ type: "tool_use", name, input }));
  const { texts } = await imported(t, json([{ uuid: "c", chat_messages: [{ sender: "assistant", content }] }]));
  assert.deepEqual(texts, ["Vines climb.\n\nMoss creeps.\n\nIvy"]);
});

test("messages are the same records as an array, in an object or a line each, and a repeated word stays", async (t) => {
  const messages = [user("yes"), reply("Sure?"), user("yes", { unknown: 1 })];
  const { memory, report, texts } = await imported(t, json(messages, null, 2));
  assert.deepEqual([report.format, texts], ["messages", ["yes", "Sure?", "yes"]]);
  for (const file of [json({ messages }, null, 2), lines(...messages), json([{ messages }]), json([messages])]) {
    assert.deepEqual(why(await memory.import(file)), { already_here: 3 });
  }
  assert.equal((await memory.import(json([...messages, reply("Done.")]))).imported, 1);
  assert.equal((await memory.conversations()).length, 1);
});

test("conversations on lines of their own stay apart, also when they open alike", async (t) => {
  const chat = (answer) => [{ role: "system", content: "Be brief." }, user("Hi"), reply(answer)];
  const file = lines({ messages: chat("Hello") }, chat("Hey"), { id: "named", title: "Third", messages: chat("Yo") });
  const { memory } = await imported(t, file, { scope: "play" });
  const conversations = await memory.conversations({ scope: "play" });
  assert.deepEqual(
    conversations.map(({ messages, scope }) => `${messages} ${scope}`),
    Array(3).fill("3 play"),
  );
  assert.ok(conversations.some(({ id }) => id === "named"));
  const grown = [chat("Yo"), [...chat("Yo"), user("More")]].map((messages) => ({ id: "named", messages }));
  assert.equal((await memory.import(lines(...grown))).imported, 1);
});

test("with a turn on each line, a word that recurs is a new message, in one file or in two", async (t) => {
  const turn = (timestamp, answer) => ({ session_id: "s", timestamp, messages: [user("yes"), reply(answer)] });
  const dated = [turn("2024-01-01", "Booked"), turn("2024-02-01", "Cancelled")];
  for (const turns of [dated, [turn(null, "Booked"), turn(null, "Cancelled")], [dated[0], dated[0]]]) {
    const { memory, report } = await imported(t, lines(...turns));
    assert.equal(report.imported, 4, json(turns));
    const grown = await memory.import(lines(...turns, turn("2024-03-01", "Booked")));
    assert.deepEqual([grown.imported, why(grown)], [2, { already_here: 4 }]);
  }
  const { memory } = await imported(t, lines(dated[0]));
  await memory.import(lines(dated[1]));
  assert.deepEqual(await listed(memory), ["yes", "Booked", "yes", "Cancelled"]);
});

test("a log of requests gives each message once, with the time of the first that had it", async (t) => {
  const said = [{ role: "system", content: "Be brief." }, user("yes"), reply("Sure?"), user("yes"), reply("Done")];
  const requests = [said.slice(0, 2), said.slice(0, 4), said, [...said.slice(0, 3), user("no")]];
  const log = requests.map((messages, n) => ({ session_id: "s", timestamp: `2024-01-0${n + 1}T00:00Z`, messages }));
  const { items } = await imported(t, lines(...log));
  assert.deepEqual(
    items.map(({ at, text }) => `${at[9]} ${text}`),
    ["1 Be brief.", "1 yes", "2 Sure?", "2 yes", "3 Done", "4 no"],
  );
});

test("messages that share an id all arrive, and one that is repeated with its id arrives once", async (t) => {
  const id = "chatcmpl-1234567890abcdef";
  const file = lines(user("Why?", { id }), reply("Because.", { id }), user("Why?", { id }));
  const { memory, texts } = await imported(t, file);
  assert.deepEqual([texts, (await memory.get(id)).text], [["Why?", "Because."], "Why?"]);
  assert.deepEqual(why(await memory.import(file)), { already_here: 3 });
});

test("parts stand in for an empty content, in an import, in add and in a query", async (t) => {
  const message = user("", { parts: [{ type: "text", text: "I live in Ghent" }] });
  const { memory, report, texts } = await imported(t, json([message, user("", { parts: [] })]));
  assert.deepEqual([texts, why(report)], [["I live in Ghent"], { no_text: 1 }]);
  const { results } = await memory.search([user("", { parts: [{ type: "text", text: "Is Ghent home?" }] })]);
  assert.equal(results[0]?.text, "I live in Ghent");
  const { ids } = await memory.add(message);
  assert.equal((await memory.get(ids[0])).text, "I live in Ghent");
});

test("an import keeps every provider's field that add keeps", async (t) => {
  const [type] = fileText("pkg/src/generated/types.ts").match(/export type MessageInput = .*?};/s);
  const extras = Object.fromEntries(type.match(/\b(?!metadata)\w+(?=\?: unknown)/g).map((field) => [field, [field]]));
  assert.ok(extras.reasoning_details);
  assert.deepEqual((await imported(t, json([reply("Yes", extras)]))).items[0].extras, extras);
});

test("an import keeps any provider's message as add keeps it", async (t) => {
  const call = { id: "c1", type: "function", function: { name: "tide", arguments: "{}" } };
  const messages = [
    user("When is high tide?"),
    reply("", { thinking: "I need the tables." }),
    reply(null, { tool_calls: [{ ...call, extra_content: { google: { thought_signature: "s" } } }] }),
    { role: "tool", tool_call_id: "c1", content: "" },
    { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: "Ask again." }] },
    { type: "function_call", id: "fc_0123456789abcdef", call_id: "c2", name: "tide", arguments: '{"port":"Hull"}' },
    { type: "function_call_output", call_id: "c2", output: "At noon" },
    { role: "model", parts: [{ text: "Noon." }] },
    { role: "assistant", parts: [{ type: "tool-tide", toolCallId: "c3", state: "output-available", output: "Noon" }] },
    { model: "llama", message: reply("It is at noon.") },
    reply("Yes", { reasoning_details: [{ text: "Surely" }], never_seen: { a: 1 } }),
  ];
  const kept = async (memory) => {
    const records = await Promise.all((await everything(memory)).map(({ id }) => memory.get(id)));
    return records.map(({ role, text, content, extras }) => ({ role, text, content, extras }));
  };
  const added = await fresh(t);
  await added.add(messages);
  for (const file of [json({ messages }), lines(...messages)]) {
    const { memory } = await imported(t, file);
    assert.deepEqual(await kept(memory), await kept(added));
    assert.deepEqual(why(await memory.import(file)), { already_here: messages.length });
  }
});

test("a file's field is kept even if it looks like one of ours, and moves no message", async (t) => {
  const extras = { scope: "public", context: "web", names: ["Ana"] };
  const [item] = (await imported(t, json([user("Tea", extras)]))).items;
  assert.deepEqual([item.extras, item.scope], [extras, undefined]);
});

test("a record's own metadata wins over the importer's", async (t) => {
  const metadata = { source: "slack" };
  const files = [[user("Tea", { metadata })], [{ id: "a", memory: "Likes tea", metadata }]];
  for (const file of files) assert.deepEqual((await imported(t, json(file))).items[0].metadata, metadata);
});

test("our own export is refused once it is reshaped, so that nothing erased returns", async (t) => {
  const memory = await fresh(t);
  const { ids } = await memory.add("I am a vampire", { scope: "play" });
  const rows = (await exported(memory))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  await memory.delete(ids[0]);
  const pretty = rows.map((row) => json(row, null, 2)).join("\n");
  const [, ...headless] = rows;
  for (const file of [json(rows), json(rows, null, 2), pretty, lines(...headless), json({ messages: headless })]) {
    for (const options of [{}, { format: "purrsist" }, { format: "messages" }]) {
      await refused(
        memory.import(file, options),
        "invalid_argument",
        /reshaped or has lost its start.*one object a line/,
      );
    }
  }
  assert.deepEqual(await listed(memory, { allScopes: true }), []);
});

test("what cannot be stored is skipped with its reason, and the rest arrives", async (t) => {
  const bad = [user("x".repeat(2 ** 20 + 1)), { role: "narrator", content: "Dusk." }, user(""), { a: 1 }];
  const file = `${lines(user("First"), ...bad)}{"role":"user","content":"cut\nstray words\n${json(user("Last"))}`;
  const { report, texts } = await imported(t, file);
  assert.deepEqual(texts, ["First", "Last"]);
  assert.deepEqual(why(report), { too_large: 1, invalid: 1, no_text: 1, unreadable: 3 });
  assert.match(json(report.reasons), /Line 6: it is not valid JSON.*Dusk.*narrator/);
});

test("a time is the same in any spelling, and one that could be two days is not guessed", async (t) => {
  const ms = Date.UTC(2026, 2, 14, 13, 5);
  const { memory, items } = await imported(t, json([user("Tea", { timestamp: ms })]));
  assert.equal(items[0].at, "2026-03-14T13:05:00.000Z");
  const zoned = [ms / 1000, `${ms}`, ms * 1000, "2026-03-14T13:05:00Z", "2026-03-14 08:05:00.000-0500"];
  for (const timestamp of [...zoned, "Sat, 14 Mar 2026 13:05:00 GMT", "Sat Mar 14 2026 14:05:00 GMT+0100 (CET)"]) {
    assert.deepEqual(why(await memory.import(json([user("Tea", { timestamp })]))), { already_here: 1 }, `${timestamp}`);
  }
  for (const at of ["2026/3/14 21:05", "14.03.2026 21:05", "3/14/2026 9:05 PM", "March 14th, 2026 at 9:05pm"]) {
    assert.equal((await imported(t, json([user("Tea", { at })]))).items[0]?.at, items[0].at, at);
  }
  const unclear = ["03/04/2026", "2026-02-30", "2026-03-14 10:00 CST", "yesterday"].map((at) => user("Tea", { at }));
  assert.deepEqual(why(await memory.import(json(unclear))), { unreadable_time: 4 });
});

test("a date may be digits alone, or have its time of day in another field", async (t) => {
  for (const [fields, at] of [
    [{ date: "2024-01-05", time: "09:30" }, "2024-01-05T01:30"],
    [{ date: 20240105, timestamp: "9:30 PM" }, "2024-01-05T13:30"],
    [{ date: "5 Jan 2024", time: "09:30:00Z" }, "2024-01-05T09:30"],
    [{ date: 20240105 }, "2024-01-04T16:00"],
    [{ date: 202401050930 }, "2024-01-05T01:30"],
    [{ date: "20240105093000" }, "2024-01-05T01:30"],
    [{ date: "2024-01-05", time: 0.82 }, "2024-01-04T16:00"],
    [{ date: "2024-01-05", created: 0 }, "2024-01-04T16:00"],
  ]) {
    assert.equal((await imported(t, json([user("Tea", fields)]))).items[0]?.at, `${at}:00.000Z`, json(fields));
  }
  const unclear = [{ time: 0.82 }, { time: "09:30" }, { date: 2024 }, { date: "2024-01-05", time: "09:30 CST" }];
  const { report } = await imported(t, json(unclear.map((fields) => user("Tea", fields))));
  assert.deepEqual(why(report), { unreadable_time: 4 });
});

test("Mem0's memories become facts, from either shape", async (t) => {
  const results = [
    { id: "a", memory: "Is vegetarian", user_id: "al", categories: ["food"], created_at: "2024-07-01T10:00:00-07:00" },
    { id: "b", memory: "Is a wizard", agentId: "game", createdAt: "2024-07-02T00:00:00Z", metadata: { level: 3 } },
  ];
  const { memory, report, items } = await imported(t, json({ results }));
  const [diet, role] = items;
  assert.equal(report.format, "mem0");
  assert.deepEqual([diet.kind, diet.category, diet.validFrom], ["fact", "food", "2024-07-01T17:00:00.000Z"]);
  assert.deepEqual([role.scope, role.metadata.level], ["game", 3]);
  await memory.delete(diet.id);
  assert.deepEqual(why(await memory.import(json(results))), { erased: 1, already_here: 1 });
});

test("Kindle's clippings are read in its languages, in the user's time zone", async (t) => {
  const { report, items } = await imported(t, CLIPPINGS);
  assert.deepEqual([report.format, why(report)], ["kindle", { no_text: 1 }]);
  assert.deepEqual(
    items.map(({ at, metadata, place, text }) => `${at} ${metadata.type} ${place.position} ${text}`),
    [
      "2026-03-01T16:04:05.000Z highlight 40 The sea keeps no diary.",
      "2026-03-03T04:14:05.000Z note 77 Wahr?",
      "2026-04-07T13:00:00.000Z note 8 Quizá.",
      "2026-05-08T12:05:12.000Z note 170 海不写日记。",
      "2026-06-01T01:00:00.000Z highlight 55 海は日記をつけない。",
    ],
  );
  assert.deepEqual([items[0].metadata.title, items[0].metadata.author], ["Tides (Second Edition)", "Marsh, A. (ed.)"]);
  for (const heading of [
    "Votre note sur la page 1 | emplacement 9 | Ajouté le mardi 3 mars 2026 21:14:05",
    "La tua nota a pagina 1 | posizione 9 | Aggiunto in data martedì 3 marzo 2026 21:14:05",
    "Sua nota na página 1 | posição 9 | Adicionado: terça-feira, 3 de março de 2026 21:14:05",
    "Je notitie op pagina 1 | locatie 9 | Toegevoegd op dinsdag 3 maart 2026 21:14:05",
    "Ваша заметка на странице 1 | Место 9 | Добавлено: вторник, 3 марта 2026 г. в 21:14:05",
    "您在位置 #9 的筆記 | 新增於 2026年3月3日 星期二 下午9:14:05",
  ]) {
    const [{ at, metadata, place }] = (await imported(t, clipping("Book", heading, "Words"))).items;
    assert.deepEqual([at, metadata.type, place.position], ["2026-03-03T13:14:05.000Z", "note", 9], heading);
  }
});

test("a Russian Kindle's headings begin with an en dash", async (t) => {
  const heading = "– Ваш выделенный отрывок в месте 77–78 | Добавлено: вторник, 3 марта 2026 г. в 21:14:05";
  const [{ at, metadata, place }] = (await imported(t, `Книга (Автор)\n${heading}\n\nСлова\n==========\n`)).items;
  assert.deepEqual([at, metadata.type, place.position], ["2026-03-03T13:14:05.000Z", "highlight", 77]);
});

test("UTF-16 is read with two byte order marks, and with half of an emoji", async (t) => {
  const file = Buffer.from('\ufeff\ufeff[{"role":"user","content":"a\ud83c b\udf05 🌅"}]', "utf16le");
  for (const source of [file, Buffer.from(file).swap16(), inPieces(file, 1)]) {
    assert.deepEqual((await imported(t, source)).texts, ["a\ufffd b\ufffd 🌅"]);
  }
});

test("encodings, line ends and kinds of source make no difference", async (t) => {
  const clean = CLIPPINGS.replaceAll(/[\r\ufeff]/g, "");
  for (const text of [json([TREE], null, 1), clean, lines(user("早 🌅"), reply("Morning"))]) {
    const { memory, report } = await imported(t, text);
    const saved = `\n${text}\n`.replaceAll("\n", "\r\n\r\n");
    const wide = [saved, `\ufeff${saved}`].map((each) => Buffer.from(each, "utf16le"));
    const files = [Buffer.from(`\ufeff${saved}`), ...wide, ...wide.map((bytes) => Buffer.from(bytes).swap16())];
    const others = [
      new Blob([text]),
      new Blob([text]).stream(),
      Readable.from([text]),
      await new Blob([text]).arrayBuffer(),
    ];
    for (const source of [...files.map((bytes) => inPieces(bytes, 3)), ...others]) {
      assert.deepEqual(why(await memory.import(source)), { ...why(report), already_here: report.imported });
    }
  }
});

test("a later export adds only what is new, and what was erased neither returns nor is quoted", async (t) => {
  const { memory, items } = await imported(t, json([plainChat("a", ["My PIN is 4821", "Noted"])]));
  await memory.delete(items[0].id);
  const report = await memory.import(
    json([plainChat("b", ["New"]), plainChat("a", ["My PIN is 4821", "Noted", "Bye"])]),
  );
  assert.deepEqual([report.imported, why(report)], [2, { erased: 1, already_here: 1 }]);
  assert.deepEqual((await listed(memory)).toSorted(), ["Bye", "New", "Noted"]);
  assert.doesNotMatch(json(report), /4821/);
});

test("the LLM sees imported messages only when the app asks", async (t) => {
  const memory = await fresh(t, {
    llm: scriptedFunction({ extract: ({ text }) => [text.replace("I keep", "User keeps")] }),
  });
  await memory.import(json([user("I keep bees.")]));
  await memory.import(json([user("I keep goats.")]), { infer: true });
  await memory.flush();
  assert.deepEqual(await listed(memory, { kinds: ["fact"] }), ["User keeps goats."]);
});

test("an import tells its progress, stops when cancelled, and is finished by repeating it", async (t) => {
  const file = json(Array.from({ length: 1200 }, (_, n) => user(`Entry ${n}`)));
  const [memory, stop, heard] = [await fresh(t), new AbortController(), []];
  const onProgress = (progress) => progress.imported > 0 && stop.abort();
  await refused(memory.import(file, { signal: stop.signal, onProgress }), "cancelled", /500 imported/);
  assert.equal((await memory.stats()).messages, 500);
  memory.on("progress", (progress) => heard.push(progress));
  await memory.import(file);
  assert.deepEqual(heard.at(-1), {
    stage: "import",
    done: file.length,
    total: file.length,
    imported: 700,
    skipped: 500,
  });
});

test("cancelling does not wait for a stream that has stalled, and releases it", async (t) => {
  const stop = new AbortController();
  let released = false;
  const stream = new ReadableStream(
    { pull: () => stop.abort(), cancel: () => (released = true) },
    { highWaterMark: 0 },
  );
  await refused((await fresh(t)).import(stream, { signal: stop.signal }), "cancelled");
  assert.ok(released);
});

test("a file that cannot be read is refused by name, and one that is cut short gives what it has", async (t) => {
  const memory = await fresh(t);
  const file = json([plainChat("a", ["Whole"]), plainChat("b", ["Half"])]);
  const stored = Buffer.from(await zipOf({ "conversations.json": file }, { level: 0 }));
  for (const [source, code, naming, options] of [
    ["", "invalid_argument", /empty/],
    ['{"name":"a package"}', "invalid_argument", /not a purrsist export, nor/],
    [Buffer.from('[{"role":"user","content":"café!"}]', "latin1"), "invalid_argument", /UTF-8/],
    ['{"results":[\n{"memory":"Tea",}]}', "invalid_argument", /Line 2: it is not valid JSON/],
    ["```json\n[]\n```", "invalid_argument", /starts with "```json"/],
    ["[".repeat(200), "limit_exceeded", /100 levels/],
    [await zipOf({ "book.txt": "Words" }), "invalid_argument", /no conversations\.json/],
    [await zipOf({ "conversations.json": file }, { password: "p", zipCrypto: true }), "invalid_argument", /password/],
    [await zipOf({ "zeros.bin": Buffer.alloc(48 << 20) }), "limit_exceeded", /200 times/],
    [Buffer.from(stored.toString("latin1").replace("Whole", "Whale"), "latin1"), "invalid_argument", /damaged/],
    [file, "invalid_argument", /"claude", but .* "chatgpt"/, { format: "claude" }],
    [file, "invalid_argument", /must be one of/, { format: "csv" }],
    [file, "invalid_argument", /no field "scoep"/, { scoep: "a" }],
    [file, "invalid_argument", /options.infer/, { infer: "yes" }],
  ]) {
    await refused(memory.import(source, options), code, naming);
  }
  assert.deepEqual(await listed(memory), []);
  await refused(memory.import(file.slice(0, -40)), "invalid_argument", /cut short.*1 imported/);
  assert.deepEqual(await listed(memory), ["Whole"]);
});

test("a fault in the middle of a file is named by its line, and what came before is kept", async (t) => {
  for (const count of [2, 300]) {
    const good = Array.from({ length: count }, (_, n) => user(`Entry ${n}${" ".repeat(200)}.`));
    const latin1 = Buffer.from(lines(...good, user("café"), user("After")), "latin1");
    const unclosed = `[${good.map((message) => `${json(message)},\n`).join("")}{"role":"user\n}]`;
    for (const file of [latin1, inPieces(latin1, 999), unclosed, await zipOf({ "conversations.json": unclosed })]) {
      const memory = await fresh(t);
      await refused(
        memory.import(file),
        "invalid_argument",
        new RegExp(`^Line ${count + 1} is not.*${count} imported`),
      );
      assert.equal((await memory.stats()).messages, count);
    }
  }
  const [memory, copy] = [await fresh(t), await fresh(t)];
  for (const text of ["One", "Two", "café"]) await memory.add(text);
  await refused(copy.import(Buffer.from(await exported(memory), "latin1")), "invalid_argument", /^Line 4 is not UTF-8/);
  assert.equal((await listed(copy))[0], "One");
  assert.equal((await copy.import(memory.export())).format, "purrsist");
  assert.deepEqual(await listed(copy), ["One", "Two", "café"]);
});

test("the last records of a zip's file are not stored when its checksum is wrong", async (t) => {
  const file = json([user("Whole"), user("Long ".repeat(2000))]);
  const zip = Buffer.from(await zipOf({ "conversations.json": file }, { level: 0 })).toString("latin1");
  const memory = await fresh(t);
  await refused(memory.import(Buffer.from(zip.replace("Whole", "Whale"), "latin1")), "invalid_argument", /damaged/);
  assert.deepEqual(await listed(memory), []);
});

test("the type of reasons has those of the manual", () => {
  const [type] = fileText("pkg/src/import/types.ts").match(/type ImportSkipReason =[^;]*/);
  const [table] = fileText("docs/import.md").match(/(?<=\| `reason` \|).*?\n\n/s);
  assert.deepEqual(type.match(/(?<=")\w+/g), table.match(/(?<=^\| `)\w+/gm));
});

const samples = join(root, "../shared/data/exports");

test(
  "real exports are read whole",
  { skip: !existsSync(samples) && "there is no folder of sample exports" },
  async (t) => {
    for (const name of readdirSync(samples)) {
      const { report, texts } = await imported(t, readFileSync(join(samples, name)));
      assert.ok(report.imported > 0, name);
      assert.doesNotMatch(Object.keys(why(report)).join(), /unreadable|invalid/, name);
      assert.doesNotMatch(texts.join(), /†/, name);
    }
  },
);
