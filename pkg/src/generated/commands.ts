// Generated from crate/engine. To refresh: npm run generate

/** The commands that `Methods` declares, each with its effect and its parameters. */
export const METHODS = [
  ["add", "write", "messages", "options"],
  ["addDocument", "write", "document", "sections", "options"],
  ["focus", "read", "place"],
  ["remember", "write", "text", "options"],
  ["search", "read", "query", "options"],
  ["context", "read", "query", "options"],
  ["why", "read", "query", "id", "options"],
  ["nearest", "read", "text", "options"],
  ["get", "read", "id"],
  ["around", "read", "id", "options"],
  ["list", "read", "options"],
  ["conversations", "read", "options"],
  ["entities", "read", "options"],
  ["graph", "read", "options"],
  ["update", "write", "id", "changes"],
  ["retire", "write", "id", "options"],
  ["blocks", "read", "options"],
  ["editBlock", "write", "name", "edit", "options"],
  ["blockHistory", "read", "name", "options"],
  ["consolidate", "write", "options"],
  ["history", "read", "id"],
  ["revert", "write", "options"],
  ["rewind", "write", "id"],
  ["delete", "write", "id", "options"],
  ["clear", "write"],
  ["failed", "read"],
  ["retry", "write"],
  ["rebuildFacts", "write"],
  ["doctor", "write", "options"],
] as const;

/** The other commands that an app can reach. */
export const OTHER_ROUTES = [
  ["window", "write", "conversation", "options"],
  ["forget", "write", "filter"],
  ["export", "read", "options", "cursor"],
  ["import", "write", "text", "cursor", "last"],
  ["importRecords", "write", "records"],
  ["stats", "read"],
] as const;

/** The commands that write nothing, the host's own among them. */
export const READS: readonly string[] = [
  "focus",
  "search",
  "context",
  "why",
  "nearest",
  "get",
  "around",
  "list",
  "conversations",
  "entities",
  "graph",
  "blocks",
  "blockHistory",
  "history",
  "failed",
  "export",
  "stats",
  "open",
  "exists",
  "changedElsewhere",
  "useEmbedder",
];
