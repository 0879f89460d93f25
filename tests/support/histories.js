// Made-up histories in the formats of Gemini, Open WebUI, SillyTavern, Claude Code and Codex.

/** So many seconds after ten o'clock. */
export const at = (seconds) => new Date(Date.UTC(2026, 2, 14, 10, 0, seconds)).toISOString();

export const activity = (title, seconds, html, fields) => ({
  header: "Gemini Apps",
  title,
  time: at(seconds),
  products: ["Gemini Apps"],
  ...(html && { safeHtmlItem: [{ html }] }),
  ...fields,
});

/** Each node is `[id, parentId, role, content, fields]`. */
export function webUiChat(id, user_id, nodes, currentId = nodes.at(-1)[0]) {
  const message = ([id, parentId, role, content, fields], n) => [
    id,
    { id, parentId, role, content, timestamp: Date.parse(at(n)) / 1000, ...fields },
  ];
  const history = { messages: Object.fromEntries(nodes.map(message)), currentId };
  return { id, user_id, title: `About ${id}`, chat: { models: ["m"], history } };
}

export const TAVERN = { user_name: "Ana", character_name: "Keeper", chat_metadata: {} };
export const tavernLine = (name, mes, send_date, fields) => ({
  name,
  is_user: name === "Ana",
  mes,
  send_date,
  ...fields,
});

export const codeLine = (n, type, content, fields) => ({
  isSidechain: false,
  cwd: "/home/ana/shop",
  sessionId: "first",
  gitBranch: "main",
  type,
  message: { role: type, content },
  uuid: `line-${n}`,
  timestamp: at(n),
  ...fields,
});

export const rollout = (n, type, payload) => ({ timestamp: at(n), type, payload });
export const codexHeader = (n, id, fields) =>
  rollout(n, "session_meta", { id, cwd: "/home/ana/shop", git: { branch: "main" }, source: "cli", ...fields });
export const codexItem = (role, text) => ({
  type: "message",
  role,
  content: [{ type: role === "user" ? "input_text" : "output_text", text }],
});

/** A question and its answer, each as an item and as an event. */
export const codexTurn = (n, question, answer) => [
  rollout(n, "response_item", codexItem("user", question)),
  rollout(n, "event_msg", { type: "user_message", message: question }),
  rollout(n + 1, "event_msg", { type: "agent_message", message: answer }),
  rollout(n + 1, "response_item", codexItem("assistant", answer)),
];
