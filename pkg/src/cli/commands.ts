// The table of commands, and what they all share.

import type { Command, Option } from "./command.js";

export const COMMANDS: Record<string, { summary: string; load(): Promise<{ default: Command }> }> = {
  import: { summary: "Bring in chats from ChatGPT, Claude, Mem0 and others", load: () => import("./import.js") },
  extract: { summary: "Find facts in chats that were imported", load: () => import("./extract.js") },
  add: { summary: "Store a message", load: () => import("./add.js") },
  remember: { summary: "Store a fact", load: () => import("./remember.js") },
  search: { summary: "Find what answers a question", load: () => import("./search.js") },
  context: { summary: "The same, as text for a prompt", load: () => import("./context.js") },
  list: { summary: "List messages and facts", load: () => import("./list.js") },
  profile: { summary: "Show the user's instructions, needs and tastes", load: () => import("./profile.js") },
  retire: { summary: "Mark a fact as no longer true", load: () => import("./retire.js") },
  history: { summary: "Show who changed a record, and when", load: () => import("./history.js") },
  undo: { summary: "Take a change back", load: () => import("./undo.js") },
  forget: { summary: "Erase records for good", load: () => import("./forget.js") },
  export: { summary: "Write everything as JSON Lines or Markdown", load: () => import("./export.js") },
  stats: { summary: "Count what is stored", load: () => import("./stats.js") },
  users: { summary: "List the users who have a memory", load: () => import("./users.js") },
  ui: { summary: "Look at the memory, and change it, in a browser", load: () => import("./ui.js") },
  doctor: { summary: "Check the store, and repair it", load: () => import("./doctor.js") },
  key: { summary: "Make a key that encrypts a memory", load: () => import("./key.js") },
  sync: { summary: "Exchange changes with your other devices", load: () => import("./sync.js") },
  serve: { summary: "Serve memories and the sync relay over HTTP", load: () => import("./serve.js") },
  model: { summary: "Write an embedding model as files for an app to host", load: () => import("./model.js") },
  mcp: { summary: "Serve the memory to an MCP client over stdio", load: () => import("./mcp.js") },
};

export const COMMON: Record<string, Option> = {
  json: { help: "Print the result, or the error, as JSON" },
  quiet: { short: "q", help: "No progress and no notes" },
  help: { short: "h", help: "Show this help" },
};

export const EXIT = { done: 0, failed: 1, wrongInput: 2, storedOnly: 3 };
