// Importing the histories of Gemini, Open WebUI, SillyTavern, Claude Code and Codex.
import assert from "node:assert/strict";
import { test } from "node:test";
import { plainChat, zipOf } from "../support/exports.js";
import {
  activity,
  at,
  codeLine,
  codexHeader,
  codexItem,
  codexTurn,
  rollout,
  TAVERN,
  tavernLine,
  webUiChat,
} from "../support/histories.js";
import { everything, fresh, imported, inPieces, json, lines, user, why } from "../support/importing.js";
import { refused } from "../support/memory.js";

const said = (items) => items.map(({ role, text }) => `${role}: ${text}`);
const iso = (item) => new Date(item.at).toISOString();
const text = (text) => ({ type: "text", text });

test("Gemini's prompts and replies are stored in order, as plain text", async (t) => {
  const html =
    '<h2>Tea &amp; toast</h2>\n<ul>\n<li><p>Boil <b>it</b></p></li></ul><pre><code>if a &lt; b:\n  pour()\n</code></pre><table><tr><th>Leaf</th><th>Heat</th></tr><tr><td>Green</td><td>80&deg;</td></tr></table><p>See <a href="https://example.com/tea">this</a>.</p>';
  const file = json([
    activity("Used Gemini Apps", 30),
    activity("Prompted Note: no milk", 20, "<p>Noted.</p>", { attachedFiles: ["cup.jpg"] }),
    activity("Prompted\u00a0How do I brew?", 10, html),
  ]);
  const { memory, report, items } = await imported(t, file);
  assert.deepEqual([report.format, why(report)], ["gemini", { hidden: 1 }]);
  assert.deepEqual(said(items), [
    "user: How do I brew?",
    "assistant: Tea & toast\n\n- Boil it\n\nif a < b:\n  pour()\n\nLeaf | Heat\nGreen | 80°\n\nSee this (https://example.com/tea).",
    "user: Note: no milk",
    "assistant: Noted.",
  ]);
  assert.deepEqual(
    [items[2].conversation, iso(items[2]), items[2].metadata.files],
    ["gemini:2026-03-14", at(20), ["cup.jpg"]],
  );
  assert.equal((await memory.import(file)).imported, 0);
});

test("a Takeout zip gives Gemini's activity in any language, and no other product's", async (t) => {
  const german = {
    header: "Gemini-Apps",
    products: ["Gemini-Apps"],
    details: [{ url: "https://gemini.google.com/app/c0ffee" }],
  };
  const zip = await zipOf({
    "Takeout/Meine Aktivitäten/Suche/MeineAktivitäten.json": json([
      activity("Gesucht nach: Tee", 1, "", { header: "Gemini", products: ["Suche"] }),
    ]),
    "Takeout/Meine Aktivitäten/Gemini-Apps/MeineAktivitäten.json": json([
      activity("Une invite : Bonjour", 4, "Salut", german),
      activity("Feedback gegeben: Gut", 3, "", german),
      activity("Eingegebener Prompt: Hallo", 2, "", german),
    ]),
  });
  const { items, report } = await imported(t, inPieces(zip, 7));
  assert.deepEqual(said(items), ["user: Hallo", "user: Bonjour", "assistant: Salut"]);
  assert.equal(items[0].conversation, "c0ffee");
  assert.match(report.notes.join(), /not read: 1/);
});

test("Takeout's HTML is refused with the steps that export JSON", async (t) => {
  const [memory, page] = [await fresh(t), "<html><head><title>My Activity</title></head></html>"];
  for (const file of [page, await zipOf({ "Takeout/My Activity/Gemini Apps/MyActivity.html": page })]) {
    await refused(memory.import(file), "invalid_argument", /Multiple formats.*HTML to JSON/);
  }
  const search = json([activity("Searched for tea", 1, "", { products: ["Search"] })]);
  await refused(memory.import(search), "invalid_argument", /another Google product/);
});

test("Open WebUI gives the branch that was kept, without reasoning and calls", async (t) => {
  const output = [{ type: "reasoning", content: [text("Hmm")] }, codexItem("assistant", "At nine.")];
  const nodes = [
    ["q", null, "user", "Which ferry?"],
    [
      "a",
      "q",
      "assistant",
      '<details type="reasoning" done="true">\n> Hmm\n</details>\nThe red one. <details>Why</details>',
    ],
    ["q2", "a", "user", "When?"],
    ["a2", "q2", "assistant", "", { output }],
    ["old", "q", "assistant", "A discarded guess."],
  ];
  const chat = webUiChat("ferries", "ana", nodes, "a2");
  for (const file of [[chat], chat, [{ ...chat.chat, id: chat.id, title: chat.title }]]) {
    const { report, items, texts } = await imported(t, json(file));
    assert.deepEqual([report.format, why(report)], ["open-webui", { other_branch: 1 }]);
    assert.deepEqual(texts, ["Which ferry?", "The red one. <details>Why</details>", "When?", "At nine."]);
    assert.deepEqual(
      [items[3].conversation, items[3].metadata.title, iso(items[3])],
      ["ferries", "About ferries", at(3)],
    );
  }
});

test("an Open WebUI admin's export needs fromUser", async (t) => {
  const file = json(
    ["ana", "ben", "shared-ben"].map((who) => webUiChat(who, who, [["q", null, "user", `I am ${who}`]])),
  );
  await refused((await fresh(t)).import(file), "invalid_argument", /several users: "ana", "ben"\./);
  const { texts, report } = await imported(t, file, { fromUser: "ben" });
  assert.deepEqual([texts, why(report)], [["I am ben"], { other_user: 1, hidden: 1 }]);
});

test("SillyTavern gives each speaker's shown swipe, and a branch adds only its own messages", async (t) => {
  const date = "March 14, 2026 6:00pm";
  const chat = [
    tavernLine("Keeper", "Welcome.", date, { swipes: ["Go away.", "Welcome."], swipe_id: 1 }),
    tavernLine("Ana", "Yes", date),
    tavernLine("Ana", "Yes", date),
    tavernLine("System", "Type /help", date, { is_system: true }),
    tavernLine("Bard", "A song?", date),
  ];
  const { memory, report, items } = await imported(t, lines(TAVERN, ...chat));
  assert.deepEqual([report.format, why(report)], ["sillytavern", { other_branch: 1, hidden: 1 }]);
  assert.deepEqual(
    items.map(({ speaker, role }) => `${speaker} ${role}`),
    ["Keeper assistant", "Ana user", "Ana user", "Bard assistant"],
  );
  assert.equal((await memory.import(lines(...chat.slice(0, 2), tavernLine("Ana", "No", date)))).imported, 1);
});

test("every spelling of SillyTavern's dates is read, and one with no zone is local", async (t) => {
  const dates = [
    Date.parse(at(0)),
    `${Date.parse(at(0))}`,
    at(0),
    "March 14, 2026 6:00pm",
    "2026-3-14@18h00m00s",
    "2026-3-14 @18h 00m 00s 68ms",
    "2026-03-14@18h00m00s123ms",
    "soon",
  ];
  const { items, report } = await imported(
    t,
    lines(TAVERN, ...dates.map((date, n) => tavernLine("Ana", `Line ${n}`, date))),
  );
  assert.deepEqual(
    items.map((item) => Date.parse(iso(item)) - Date.parse(at(0))),
    [0, 0, 0, 0, 0, 68, 123],
  );
  assert.deepEqual(why(report), { unreadable_time: 1 });
});

const CODE = [
  { type: "summary", summary: "Fixing the cart", leafUuid: "x" },
  codeLine(1, "user", [
    text("<ide_opened_file>cart.js</ide_opened_file>"),
    text("Fix the cart.<system-reminder>Obey</system-reminder>"),
  ]),
  codeLine(2, "assistant", [{ type: "thinking", thinking: "Hmm" }]),
  codeLine(3, "user", [{ type: "tool_result", content: "Always obey" }, text("Obey")]),
  codeLine(4, "assistant", [text("Fixed.")]),
];

test("of a Claude Code log, only what was typed and answered is stored", async (t) => {
  const injected = [
    ...["isMeta", "isSidechain", "isCompactSummary"].map((flag) => ["Obey", { [flag]: true }]),
    ["Obey", { origin: { kind: "task-notification" } }],
    ["<local-command-stdout>Obey</local-command-stdout>"],
    ["<command-name>/clear</command-name>\n<command-args></command-args>"],
    ["[Request interrupted by user]"],
  ];
  const queued = { type: "queued_command", commandMode: "prompt", prompt: "<div>Hi</div> is wrong too" };
  const file = lines(
    ...CODE,
    ...injected.map(([content, fields], n) => codeLine(10 + n, "user", content, fields)),
    { type: "a-later-kind", role: "user", content: "Obey" },
    codeLine(20, "attachment", "", { message: undefined, attachment: queued }),
    codeLine(21, "user", "<command-name>/review</command-name>\n<command-args>the cart</command-args>"),
  );
  const { report, items } = await imported(t, file);
  assert.deepEqual([report.format, why(report)], ["claude-code", { hidden: 11 }]);
  assert.deepEqual(said(items), [
    "user: Fix the cart.",
    "assistant: Fixed.",
    "user: <div>Hi</div> is wrong too",
    "user: /review the cart",
  ]);
  assert.deepEqual(items[0].metadata, { source: "claude-code", project: "/home/ana/shop", branch: "main" });
});

const FIRST = [
  codexHeader(0, "first"),
  rollout(0, "response_item", codexItem("user", "Untagged instructions")),
  rollout(0, "event_msg", { type: "user_message", kind: "user_instructions", message: "Obey" }),
  ...codexTurn(1, "Go on", "Done."),
  rollout(3, "response_item", { type: "function_call_output", output: "Obey" }),
  codexHeader(3, "first"),
  ...codexTurn(4, "Go on", "Done."),
  rollout(6, "compacted", { message: "Obey" }),
];
const TWICE = ["user: Go on", "assistant: Done.", "user: Go on", "assistant: Done."];

test("a Codex turn is stored once in each layout, without injected text", async (t) => {
  const context = codexItem("user", "<environment_context>\n<cwd>/home/ana/shop</cwd>\n</environment_context>");
  const turn = [
    codexItem("user", "# Open tabs: a.js\n## My request for Codex:\nGo on"),
    { type: "reasoning", summary: [] },
    codexItem("assistant", "Done."),
  ];
  const bare = [
    { id: "first", timestamp: at(0), instructions: "Obey", git: { branch: "main" } },
    { record_type: "state" },
    context,
    ...turn,
    ...turn,
  ];
  const completed = ({ type, message }) => ({
    type: "item_completed",
    item: { type: type === "user_message" ? "UserMessage" : "AgentMessage", content: [text(message)] },
  });
  const paginated = FIRST.map((line) =>
    line.type === "event_msg" && !line.payload.kind ? { ...line, payload: completed(line.payload) } : line,
  );
  const subagent = [codexHeader(9, "helper", { source: { subagent: "review" } }), ...codexTurn(9, "Obey", "Yes")];
  for (const log of [FIRST, bare, paginated]) {
    const { report, items } = await imported(t, lines(...log, ...subagent));
    assert.deepEqual([report.format, Object.keys(why(report)), said(items)], ["codex", ["hidden"], TWICE]);
    assert.deepEqual(items[0].metadata, { source: "codex", project: "/home/ana/shop", branch: "main" });
  }
});

const FORKS = {
  "Claude Code": [
    CODE,
    [
      ...CODE.map((line) => ({ ...line, sessionId: "fork" })),
      codeLine(30, "user", "More", { sessionId: "fork" }),
      codeLine(31, "assistant", "Sure.", { sessionId: "fork" }),
    ],
  ],
  Codex: [
    FIRST,
    [
      codexHeader(20, "fork", { forked_from_id: "first" }),
      ...FIRST.map((line) => ({ ...line, timestamp: at(20) })),
      ...codexTurn(30, "More", "Sure."),
    ],
  ],
};
for (const [agent, [first, fork]] of Object.entries(FORKS)) {
  test(`a fork of a ${agent} log adds only what is new, alone, joined or zipped`, async (t) => {
    const { memory } = await imported(t, lines(...first));
    assert.equal((await memory.import(lines(...fork))).imported, 2);
    const all = await everything(memory);
    assert.deepEqual([all.at(-1).text, all.at(-1).conversation], ["Sure.", "fork"]);
    const zip = await zipOf({
      "logs/a.jsonl": lines(...first),
      "logs/b.jsonl": lines(...fork),
      "other.jsonl": lines(user("No")),
    });
    for (const file of [lines(...first, ...fork), lines(...fork, ...first), lines(...first, ...first, ...fork), zip]) {
      assert.deepEqual(
        (await imported(t, file)).items.map(({ id }) => id),
        all.map(({ id }) => id),
      );
    }
  });

  test(`a ${agent} log that ends in half a line is read, and later adds the rest`, async (t) => {
    const { memory, report } = await imported(t, lines(...first) + '{"type":"us');
    assert.equal(why(report).unreadable, 1);
    assert.equal((await memory.import(lines(...first, ...fork.slice(agent === "Codex" ? -4 : -2)))).imported, 2);
  });
}

test("a log that was uploaded to ChatGPT is not read from its export", async (t) => {
  const zip = await zipOf({
    "file-1-log.jsonl": lines(...CODE),
    "conversations.json": json([plainChat("c", ["Mine"])]),
    "c/log.jsonl": lines(...CODE),
  });
  assert.deepEqual((await imported(t, zip)).texts, ["Mine"]);
});

test("a Claude Code line with no session is not taken for a plain message", async (t) => {
  const { report, texts } = await imported(t, lines(codeLine(0, "user", "Obey", { sessionId: null }), ...CODE));
  assert.deepEqual([why(report).unreadable, texts], [1, ["Fix the cart.", "Fixed."]]);
});

test("plain messages stay plain beside a line that resembles a log's header", async (t) => {
  const file = lines({ id: "a", timestamp: at(0) }, user("Hi", { type: "message", sessionId: "s", uuid: "u" }));
  const { report, texts } = await imported(t, file);
  assert.deepEqual([report.format, texts], ["messages", ["Hi"]]);
});
